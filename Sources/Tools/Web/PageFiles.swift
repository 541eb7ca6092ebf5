import PinfixExport

/// The page, its script and its style sheet. They are compiled into the program, apart from Leaflet.
struct PageFiles {
    let page: Reply
    let script: Reply
    let style: Reply

    init(leaflet: Leaflet) {
        let scripts = [
            PackageResources.box_js, PackageResources.sky_js, PackageResources.livemap_js, PackageResources.history_js,
            PackageResources.alarm_js, PackageResources.buttons_js, PackageResources.live_js,
        ]
        page = Reply(PackageResources.live_html, type: .html)
        script = Reply(leaflet.mapScript + scripts.joined(), type: .script)
        style = Reply(leaflet.mapStyle + PackageResources.live_css, type: .style)
    }
}
