// The style menus. The engine lists the styles; the Set stores a name, never a position.
// Each job has a menu and a kind of style. Drums are a fourth kind, which shares Touch's menu.

var Menus = (function () {
    var TRACK_TICKS = 4; // a Drum Rack can be dropped on the track at any time
    var LABEL_POINTS = 18;
    var LABEL_ROOM = 220; // letters times points that fit the Transfer button

    var kinds = {};
    var menus = {};
    var listed = {}; // by the engine, for each job
    var onDrumRack = false;
    var devices = ""; // of the track, when its racks were last searched
    var drawing = false;
    var ticks = 0;

    Object.keys(FIRST_STYLES).forEach(function (kind) {
        kinds[kind] = {
            styles: FIRST_STYLES[kind],
            usual: FIRST_STYLES[kind][0],
            chosen: null, // by the user
            inForce: null // live play only: a script or another device may have changed it
        };
    });
    MENUS.forEach(function (job) {
        menus[job] = { items: FIRST_STYLES[job], labels: FIRST_STYLES[job].map(Panel.title).join() };
    });

    function isDrums(name) {
        return /^drums(-|$)/.test(name);
    }

    function hasDrums() {
        return kinds.drums.styles.length > 0;
    }

    function kindIn(job) {
        return job === "dynamics" && onDrumRack && hasDrums() ? "drums" : job;
    }

    function style(kind) {
        return kinds[kind].inForce || kinds[kind].chosen || kinds[kind].usual;
    }

    function lists(kind, name) {
        return kinds[kind].styles.indexOf(name) >= 0;
    }

    function label(text) {
        Panel.show("transfer", "fontsize", Math.min(LABEL_POINTS, Math.floor(LABEL_ROOM / text.length)));
        Panel.label("transfer", text);
    }

    function draw(job) {
        var menu = menus[job];
        var styles = kinds[kindIn(job)].styles;
        var name = style(kindIn(job));
        var labels = styles.map(Panel.title);
        menu.items = styles;
        if (styles.indexOf(name) < 0) {
            menu.items = styles.concat(name);
            labels.push(Panel.title(name) + (listed[job] ? " (missing)" : ""));
        }
        drawing = true;
        if (labels.join() !== menu.labels) {
            menu.labels = labels.join();
            Panel.send(job + "_menu", ["_parameter_range"].concat(labels));
        }
        Panel.send(job + "_menu", ["set", menu.items.indexOf(name)]);
        drawing = false;
        if (job === "transfer") {
            label("to " + Panel.title(name));
        }
    }

    // The name that the Set holds, or null. Comes on load, on undo, and as the echo of a choice.
    function recall(kind, name) {
        if (kind === "dynamics" && isDrums(name)) { // a Set from when Touch had one list
            kinds.drums.usual = name;
            kinds.dynamics.chosen = null;
            draw(kind);
        } else if (name !== kinds[kind].chosen) {
            kinds[kind].chosen = name;
            kinds[kind].inForce = null;
            draw(kind === "drums" ? "dynamics" : kind);
            if (kind === "live" && name) {
                LivePlay.change("style", name);
            }
        }
    }

    function choose(job, index) {
        var kind = kindIn(job);
        var name = menus[job].items[index];
        if (!drawing && name !== undefined && name !== style(kind)) {
            kinds[kind].chosen = null;
            recall(kind, name);
            // A bare name such as "init" would be an order to the pattr that stores it.
            Panel.send(kind + "_name", [NAMED, name]);
        }
    }

    function next(job) {
        var styles = kinds[kindIn(job)].styles;
        choose(job, (styles.indexOf(style(kindIn(job))) + 1) % styles.length);
    }

    function follow(job, name) {
        if (name !== style(job)) {
            kinds[job].inForce = name;
            draw(job);
        }
    }

    function followTrack() {
        var track = Tracks.own();
        devices = track ? LiveSet.children(track, "devices").join() : "";
        if (track && Tracks.playsDrums(track) !== onDrumRack) {
            onDrumRack = !onDrumRack;
            draw("dynamics");
        }
    }

    // Racks are searched only when the track's own devices have changed, and the menu is on show.
    function tick() {
        ticks += 1;
        if (ticks % TRACK_TICKS === 0 && Tabs.shows("dynamics_menu")) {
            var track = Tracks.own();
            if (track && LiveSet.children(track, "devices").join() !== devices) {
                followTrack();
            }
        }
    }

    function list(job, styles) {
        listed[job] = styles.join();
        kinds[job].styles = styles.filter(function (name) {
            return job !== "dynamics" || !isDrums(name);
        });
        if (job === "dynamics") {
            kinds.drums.styles = styles.filter(isDrums);
        }
        draw(job);
    }

    function ask(job, changed) {
        Link.ask("styles", { job: job }, function (reply) {
            if (reply.rows.join() !== listed[job]) {
                list(job, reply.rows.map(String));
                if (changed) {
                    changed();
                }
            }
        });
    }

    function refresh() {
        MENUS.forEach(function (job) {
            ask(job);
        });
    }

    // Each list costs the engine a look at the disk. A touch is learned for clips and live together.
    function watch() {
        ask("transfer");
        ask("dynamics", refresh);
    }

    return {
        style: style,
        lists: lists,
        hasDrums: hasDrums,
        recall: recall,
        choose: choose,
        next: next,
        follow: follow,
        followTrack: followTrack,
        tick: tick,
        refresh: refresh,
        watch: watch
    };
})();
