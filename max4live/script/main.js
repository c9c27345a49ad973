// The messages that the patcher sends to the script.

inlets = 1;
outlets = 2; // to the panel; to udpsend

// Controls fire while a Set loads. Until Live is ready, values are kept and actions are not.
var started = false;
var enginePort = PROTOCOL.defaultPort;

// Also comes after a preset has loaded.
function ready() {
    Panel.reporting(function () {
        Link.reset(LiveSet.find("this_device"), enginePort);
        started = true;
        Engine.start();
        TrackTouch.start();
        Morph.forget();
        Buttons.forget();
        Menus.followTrack();
    });
}

function tick() {
    if (started) {
        Link.tick();
        Engine.tick();
        TrackTouch.tick();
        Panel.reporting(Menus.tick);
        Panel.reporting(Buttons.tick);
    }
}

function osc(address) {
    Link.hear(address, arrayfromargs(arguments).slice(1));
}

function answered(inTime) {
    TrackTouch.answered(inTime);
}

function click(button) {
    if (started) {
        Panel.reporting(function () {
            Buttons.click(button);
        });
    }
}

function press(button) {
    if (started) {
        Buttons.press(button);
    }
}

function resume() {
    Panel.resume();
}

function pick(job, index) {
    if (started) {
        Menus.choose(job, index);
    }
}

function recall(kind, marker, name) {
    Menus.recall(kind, marker === NAMED && name !== undefined ? String(name) : null);
}

function adjust(control, value) {
    if (Panel.settings.hasOwnProperty(control)) {
        Panel.settings[control] = value;
    } else if (control === "live_amount") {
        LivePlay.change("amount", value / 100);
    } else if (control === "live_bypass") {
        LivePlay.change("bypass", value ? 1 : 0);
    } else if (control === "harmony") {
        LivePlay.change("harmony", HARMONIES[value]);
    } else if (control === "momentary") {
        Buttons.setMomentary(value);
    } else if (control === "tab") {
        Tabs.open(value);
        if (started && Tabs.shows("dynamics_menu")) {
            Panel.reporting(Menus.followTrack);
        }
    } else if (control !== "port") {
        TrackTouch.adjust(control, value);
    } else if (Math.round(value) !== enginePort) {
        enginePort = Math.round(value);
        if (started) {
            ready();
        }
    }
}
