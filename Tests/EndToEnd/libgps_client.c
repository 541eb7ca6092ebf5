// Prints the first 3D fix and the number of satellites that libgps sees on the loopback port in argv[1].
#include <gps.h>
#include <stdio.h>

int main(int count, char **arguments) {
    static struct gps_data_t gps;
    if (count != 2 || gps_open("127.0.0.1", arguments[1], &gps) != 0) return 1;
    gps_stream(&gps, WATCH_ENABLE | WATCH_JSON, NULL);
    while (gps_waiting(&gps, 60000000) && gps_read(&gps, NULL, 0) >= 0) {
        if (gps.fix.mode != MODE_3D || gps.satellites_visible == 0) continue;
        printf("%.5f %.5f %.1f %d %d\n", gps.fix.latitude, gps.fix.longitude, gps.fix.altHAE, gps.satellites_visible,
               gps.satellites_used);
        return 0;
    }
    return 1;
}
