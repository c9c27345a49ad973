// Whether the engine is there, and of our version. Finds it again after it has gone.

var Engine = (function () {
    var STATUS_TICKS = 2;
    var STYLES_TICKS = 16; // the user can add a style while the engine runs
    var MISSES_PER_MOVE = 8; // silence is far more often no engine than a taken port
    var PROMPT = "Select a MIDI clip, then press a button.";
    var UPDATE = "Update Stylebridge, then start the engine again.";

    var instance = null; // of the engine that we can talk to
    var otherVersion = false;
    var misses = 0;
    var ticks = 0;
    var polling = false;

    function show(present, text) {
        Panel.show("engine_light", "set", present ? 1 : 0);
        Panel.show("engine", "set", text);
    }

    function drop(text) {
        instance = null;
        show(false, text);
        LivePlay.lost();
    }

    function missed() {
        drop("No engine. In a terminal: stylebridge serve");
        if (misses % MISSES_PER_MOVE === 0) {
            Link.moveReplyPort();
        }
        misses += 1;
    }

    function versionAdvice(hello) {
        return hello.protocol > PROTOCOL.version
            ? "This device is older than the engine. Run stylebridge install-device, then reopen the Set."
            : "The engine is older than this device. " + UPDATE;
    }

    function greeted(hello) {
        var wasOther = otherVersion;
        misses = 0;
        otherVersion = hello.protocol !== PROTOCOL.version;
        if (otherVersion !== wasOther) {
            Panel.say(otherVersion ? versionAdvice(hello) : PROMPT);
        }
        if (otherVersion) {
            drop("Engine " + hello.release + " is another version.");
        } else if (hello.instance !== instance) {
            instance = hello.instance;
            show(true, "Engine " + hello.release + " is ready.");
            Menus.refresh();
            LivePlay.found();
        }
    }

    function polled(status) {
        polling = false;
        if (status.instance === instance) {
            LivePlay.report(status);
        } else {
            greet();
        }
    }

    function unanswered(failure) {
        polling = false;
        if (failure.code === "silence") {
            missed();
        } else {
            instance = null; // perhaps another version has taken its place
        }
    }

    function greet() {
        polling = true;
        Link.ask("hello", {}, function (hello) {
            polling = false;
            greeted(hello);
        }, unanswered);
    }

    function start() {
        otherVersion = false;
        misses = 0;
        drop("Looking for the engine (stylebridge serve)...");
        Panel.say(PROMPT);
        greet();
    }

    function tick() {
        ticks += 1;
        if (polling || ticks % STATUS_TICKS) {
            return;
        }
        if (instance === null) {
            greet();
            return;
        }
        polling = true;
        Link.ask("status", {}, polled, unanswered);
        if (ticks % STYLES_TICKS === 0) {
            Menus.watch();
        }
    }

    // Every press asks afresh, so it works while Live's audio is off and no timer runs.
    function confirm(present, absent) {
        Link.ask("hello", {}, function (hello) {
            greeted(hello);
            if (otherVersion) {
                absent(versionAdvice(hello));
            } else {
                present();
            }
        }, function () {
            misses = 0;
            missed();
            absent("No engine answered, so no clip was made. Start the engine, then press again.");
        });
    }

    return { UPDATE: UPDATE, start: start, tick: tick, confirm: confirm };
})();
