import PinfixOptions
import PinfixText

extension Settings {
    /// pinfix.conf(5).
    package static var manPage: ManPage {
        var page = ManPage("pinfix.conf", section: 5, volume: "File Formats", summary: "the settings of pinfix")
        page.addSection("DESCRIPTION", introduction)
        page.addSection("FILES", "These files are read in this order. Any of them may be missing.")
        for (path, meaning) in fileEntries { page.addEntry(path, meaning) }
        page.addText(precedence)
        page.addSection("SYNTAX", syntax)
        page.addSection("SETTINGS", "A setting for which no default is given is unset, and an empty value clears it.")
        for group in Setting.groups {
            page.addSubsection(group.title)
            for setting in group.settings { page.addEntry(setting.manTerm, setting.manMeaning) }
        }
        page.addSubsection("On the card image")
        page.addText("These are not flags. On any other system, they only give a warning that says what to do instead.")
        for setting in Setting.card { page.addEntry(setting.manTerm, setting.manMeaning) }
        page.addSection("REGIONS", regions)
        for (key, meaning) in regionEntries { page.addEntry(key, meaning) }
        page.addText(regionPrivacy)
        page.addSection("RELOADING", reloading)
        page.addSection("MISTAKES", mistakes)
        for (place, meaning) in mistakeEntries { page.addEntry(place, meaning) }
        page.addSection("SEE ALSO", "pinfix(1), and the manual in /usr/share/doc/pinfix.")
        return page
    }

    private static let introduction: String = """
        Each setting is a key in \(defaultPath) (timeout = 90), and a flag of any command (--timeout 90). A flag \
        overrides the files. With no file, the defaults work. After an edit, run 'sudo systemctl reload pinfix'.
          device = /dev/serial0
          mode = track
          distance-filter = 25      # metres
          interval = 10 min
        """

    private static let fileEntries: [(path: String, meaning: String)] = [
        (defaultPath, "The main file."),
        (
            "/boot/firmware/pinfix.conf",
            """
            The file on the boot partition, which any PC can edit. On a system that mounts that partition at /boot, it \
            is /boot/pinfix.conf. The name pinfix.conf.txt, which Notepad gives, works too.
            """
        ),
        (
            "regions.conf",
            "The regions that 'pinfix region' has stored, and nothing else. It is in the journal's folder."
        ),
    ]

    private static let precedence: String = """
        --config FILE names a file to read in place of the first two.

        A key in a later file replaces the earlier value, or the whole list if the setting is repeatable. A region \
        replaces the earlier one of the same name. A bad line leaves the earlier value.
        """

    private static let syntax: String = """
        A line is 'key = value' or 'key: value'. Keys and keywords may be in any letter case, and a key may have _ in \
        place of -. If a key stands twice, the last one wins, unless the setting is repeatable.

        # or ; begins a comment, at the start of a line or after a space. Put a value in quotes to keep them in it.

        A number may have a unit: s, min or h for SECONDS, m or km for METRES, and KB, MB or GB for a SIZE, which is \
        otherwise in bytes. 1 KB is 1024 bytes. A space may separate thousands. A decimal comma is understood, unless \
        it could also mark thousands, as in 1,500.

        lat, lon and declination take any form of degrees, such as -33.86, 33.86 S, 3.5 W, 0 07.65 W or 51°30'N.

        The file is UTF-8, or UTF-16 with its byte order mark, with any line ends. Bytes in another encoding do no \
        harm in a comment. Anywhere else they are a mistake: save the file as UTF-8.

        A file may have 4 MiB, and a line 4096 bytes.
        """

    private static let regions: String = """
        A region is a named circle. It is a heading with the keys below it. A setting that stands below a region still \
        counts as a setting. There may be \(String(SettingsFile.mostRegions)) regions, of which \
        \(String(SettingsFile.mostWatched)) may be watched.
          [region home]
          lat = 47.1393
          lon = 9.5225
          radius = 100
        """

    private static let regionEntries: [(key: String, meaning: String)] = [
        (
            "[region NAME]",
            "The heading. The name has at most \(String(SettingsFile.longestRegionName)) bytes, and no comma."
        ),
        ("lat = DEGREES", "The latitude of the centre, from -90 to 90. Required."),
        ("lon = DEGREES", "The longitude of the centre, from -180 to 180. Required."),
        ("radius = METRES", "The radius, from \(SettingsFile.radii.spelled). Required."),
        (
            "watch = yes|no",
            "Whether this is an anchor watch: track all the time, and raise an alarm on leaving or with no fix.\n"
                + "Default: no."
        ),
    ]

    private static let regionPrivacy: String = """
        A region may tell where you live. If you write one into a settings file, close that file to other users: give \
        it the group dialout and the mode 640. Anyone can read the boot partition. 'pinfix region add' keeps its \
        regions closed by itself.
        """

    private static let reloading: String = """
        'sudo systemctl reload pinfix', or SIGHUP, has the service read the files again. Every setting and region \
        takes effect at once, with two exceptions. A new mode counts from the next time that a search or a track is \
        started, and search-at-boot counts when the service next starts. The receiver's port and the GPIO lines are \
        opened again only if their settings have changed.

        systemd runs the service in a sandbox. If a new setting names the activity LED, a file to write outside \
        /var/lib/pinfix, a pipe, the network or chrony, run 'sudo pinfix setup', which lets the service use it.
        """

    private static let mistakes: String = """
        A wrong key or value is reported with its file, its line and the nearest valid spelling. Reading stops after \
        \(String(SettingsFile.mostProblems)) mistakes.
          pinfix.conf, line 3: 'timout' is not a setting. Did you mean 'timeout'?

        What follows depends on where the mistake is, and on who reads it.
        """

    private static let mistakeEntries: [(place: String, meaning: String)] = [
        ("In a flag", "The command ends with status 64."),
        (
            "In a file, when the service starts",
            """
            The service writes 'error code=settings' to the journal, and the mistake to where.txt. The LED flashes in \
            fives until the next press of the button or a good reload. Each bad key keeps its default, or its value \
            from an earlier file.
            """
        ),
        ("In a file, at a reload", "The service reports the same error, and keeps all the settings that it had."),
        (
            "In a file, for a command that works beside the service",
            """
            status, start, stop, silence, last, log, tag, region, trips, export, map, collect, set-clock and \
            pinfix-web name the mistake, and go on with the same settings as the service. They still end with status \
            78 if the file that --config names cannot be read.
            """
        ),
        ("In a file, for another command", "The command ends with status 78."),
    ]
}

extension Setting {
    fileprivate var manTerm: String {
        switch value {
        case .none, .yesOrNo: "\(name) = yes|no"
        case .named(let word): "\(name) = \(word)"
        case .oneOf(let choices): "\(name) = \(choices.joined(separator: "|"))"
        }
    }

    fileprivate var manMeaning: String {
        let facts = [defaultText.map { "Default: \($0)." }, acceptedValues.map { "It takes \($0)." }]
        return help + "\n" + facts.compactMap { $0 }.joined(separator: " ")
    }

    /// The setting's range, such as "seconds from 0 to 3600", or nil if it has none.
    ///
    /// The words come from the setting's own refusal of a bad value, so the page cannot differ from the check.
    private var acceptedValues: String? {
        guard case .named = value else { return nil }
        var settings = Settings()
        let badValue = SettingValue(name: name, text: "?")
        do { try store(&settings, badValue) } catch { return badValue.expectation(in: error) }
        return nil
    }
}
