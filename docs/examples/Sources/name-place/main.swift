// name-place [INDEX...]: the address of a place.
import Geocoder

let geocoder: Geocoder = Geocoder(indexPaths: Array(CommandLine.arguments.dropFirst()))
let place: Coordinate = try Coordinate(parsing: "47°08'21\"N 9°31'21\"E")
let address: Address = geocoder.address(of: place)
print(address.text ?? "nowhere")
