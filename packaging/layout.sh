# shellcheck shell=bash
# Where pinfix's files go. Shared by scripts/install and scripts/package, which set DESTINATION (a staging folder, or
# nothing) and PREFIX, and define run_pinfix. Each path that is written is printed, without DESTINATION.

# put MODE PATH: writes standard input to PATH. The file is renamed into place, so a running program can be replaced.
put() {
    install -D -m "$1" /dev/stdin "$DESTINATION$2.new"
    mv -f "$DESTINATION$2.new" "$DESTINATION$2"
    echo "$2"
}

lay_out_data() {
    local share=$PREFIX/share zsh=site-functions file mode
    [ "$PREFIX" != /usr ] || zsh=vendor-completions
    run_pinfix generate man | gzip -9n | put 644 "$share/man/man1/pinfix.1.gz"
    run_pinfix generate conf-man | gzip -9n | put 644 "$share/man/man5/pinfix.conf.5.gz"
    run_pinfix generate bash | put 644 "$share/bash-completion/completions/pinfix"
    run_pinfix generate zsh | put 644 "$share/zsh/$zsh/_pinfix"
    run_pinfix generate fish | put 644 "$share/fish/vendor_completions.d/pinfix.fish"
    run_pinfix generate conf | put 644 "$share/pinfix/pinfix.conf"
    for file in "$ROOT"/boards/*.board; do put 644 "$share/pinfix/boards/${file##*/}" <"$file"; done
    for file in "$ROOT"/packaging/hooks/*; do
        [ -f "$file" ] || continue
        if [ -x "$file" ]; then mode=755; else mode=644; fi
        put $mode "$share/pinfix/hooks/${file##*/}" <"$file"
    done
    for file in "$ROOT"/{README,CHANGELOG}.md "$ROOT"/docs/* "$ROOT"/docs/{guides,images}/*; do
        [ ! -f "$file" ] || put 644 "$share/doc/pinfix/${file#"$ROOT"/}" <"$file"
    done
    cat "$ROOT/LICENSE" "$ROOT/packaging/credits" | put 644 "$share/doc/pinfix/copyright"
}

# lay_out_units FOLDER UNIT...: FOLDER is one that systemd searches, such as /usr/lib or /etc.
lay_out_units() {
    local unit
    for unit in "${@:2}"; do
        sed "s|/usr/bin/pinfix|$PREFIX/bin/pinfix|" "$ROOT/packaging/$unit" | put 644 "$1/systemd/system/$unit"
    done
}

lay_out_page() { lay_out_units "$1" pinfix-web.socket pinfix-web.service; }

# lay_out_service FOLDER: FOLDER is one that systemd and udev search, such as /usr/lib or /etc.
lay_out_service() {
    lay_out_units "$1" pinfix.service pinfix-gpsd.socket pinfix-set-clock.service pinfix-usb-copy@.service
    put 644 "$1/sysusers.d/pinfix.conf" <"$ROOT/packaging/pinfix.sysusers"
    put 644 "$1/udev/rules.d/60-pinfix.rules" <"$ROOT/packaging/60-pinfix.rules"
}

lay_out_settings() {
    [ -e "$DESTINATION/etc/pinfix/pinfix.conf" ] ||
        put 644 /etc/pinfix/pinfix.conf <"$DESTINATION$PREFIX/share/pinfix/pinfix.conf"
    install -d "$DESTINATION/etc/pinfix/boards"
}
