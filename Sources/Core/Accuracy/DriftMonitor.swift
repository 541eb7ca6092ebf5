import Geo
import Glibc

/// Tells a receiver's real movement, which its stated speed explains, from the drift of its position.
///
/// Speeds are in metres a second.
struct DriftMonitor {
    /// The pace must last this long to count as movement.
    private static let proofOfMovement: Duration = .seconds(3)
    /// The time constant of the running means from which drift is measured.
    private static let memorySeconds: Double = 10
    /// The real speed may exceed the stated one by this factor.
    private static let speedMargin: Double = 1.25

    private var previous: TimedFix?
    /// The sample since which the position has been steady, and the metres that the stated speeds add up to since then.
    private var anchor: (sample: TimedFix, travelled: Double)?
    /// The first sample of the current run at a moving pace.
    private var movingSince: TimedFix?
    /// Exponential running means of the place and of the stated speed.
    private var mean: (place: MeanPlace, speed: Double)?

    /// How long the position has stayed in one place, apart from the movement that the stated speed explains.
    var steadyFor: Duration {
        guard let previous, let anchor else { return .zero }
        return previous.at - anchor.sample.at
    }

    var isMoving: Bool {
        guard let previous, let movingSince, previous.at - movingSince.at >= Self.proofOfMovement else { return false }
        // A standing receiver may state a speed, so the position must really have moved as well.
        return movingSince.place.distance(to: previous.place).value >= Pace.walking
            * Self.proofOfMovement.inSeconds
    }

    /// How far the position has recently moved with no speed to explain it.
    var drift: Metres {
        guard let previous, let mean, !isMoving else { return Metres(0) }
        // At a constant speed, the mean place lags behind the position by speed × the time constant.
        let explained = Metres(mean.speed * Self.memorySeconds * Self.speedMargin)
        return max(mean.place.place.distance(to: previous.place) - explained, Metres(0))
    }

    mutating func take(_ fix: Fix, accuracy: Metres, receivedAt: Instant, isStarting: Bool) {
        let sample = TimedFix(fix, receivedAt: receivedAt, after: previous)
        let before = previous ?? sample
        let seconds = (sample.at - before.at).inSeconds
        previous = sample
        var statedSpeed = fix.metresPerSecond
        // After a start, a low speed is part of the drift, and must not explain it away.
        if isStarting, let speed = statedSpeed, speed < Pace.slowest { statedSpeed = 0 }

        updateAnchor(with: sample, accuracy: accuracy, travelled: (statedSpeed ?? 0) * seconds)
        updateMeans(with: sample, speed: statedSpeed ?? 0, seconds: seconds)

        // With no stated speed, the speed comes from the positions. Then only a high pace tells movement from drift.
        let speed = statedSpeed ?? (seconds > 0 ? before.place.distance(to: sample.place).value / seconds : 0)
        let leastSpeed = statedSpeed == nil && isStarting ? Pace.cycling : Pace.walking
        if speed < leastSpeed {
            movingSince = nil
        } else if movingSince == nil {
            movingSince = sample
        }
    }

    /// The position is steady while it stays near the anchor: within a quarter of its accuracy, but at least 1 m, plus
    /// the distance that the stated speed explains. Otherwise this sample becomes the new anchor.
    private mutating func updateAnchor(with sample: TimedFix, accuracy: Metres, travelled step: Double) {
        let travelled = (anchor?.travelled ?? 0) + step
        let reach = max(Metres(1), accuracy * 0.25) + Metres(travelled * Self.speedMargin)
        if let start = anchor?.sample, start.place.distance(to: sample.place) <= reach {
            anchor = (start, travelled)
        } else {
            anchor = (sample, 0)
        }
    }

    private mutating func updateMeans(with sample: TimedFix, speed: Double, seconds: Double) {
        let share = 1 - exp(-seconds / Self.memorySeconds)
        var (place, meanSpeed) = mean ?? (MeanPlace(sample.place), 0)
        place.add(sample.place, share: share)
        meanSpeed += (speed - meanSpeed) * share
        mean = (place, meanSpeed)
    }
}

/// The running mean of places that lie close together.
private struct MeanPlace {
    private(set) var place: Coordinate

    init(_ first: Coordinate) { place = first }

    /// Moves the mean by `share` of the way to `next`, taking the short way across the 180th meridian.
    mutating func add(_ next: Coordinate, share: Double) {
        let east = Degrees(next.longitude - place.longitude).asLongitude
        let longitude = Degrees(place.longitude + east * share).asLongitude
        let latitude = place.latitude + (next.latitude - place.latitude) * share
        place = Coordinate(latitude: latitude, longitude: longitude) ?? place
    }
}
