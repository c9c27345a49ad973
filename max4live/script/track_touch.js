// Sets up the patcher's own path for played notes (track_touch.py), and declares its delay to Live.

var TrackTouch = (function () {
    var settings = { track_touch: 0, delay: 0, sample_rate: 44100 };
    var ready = false;
    var declared = 0;
    var repeat = false;
    var late = null; // unknown until a note is played

    function declare() {
        Panel.send("window", ["latency", declared]);
    }

    function apply() {
        var samples = settings.track_touch ? Math.round(settings.delay * settings.sample_rate / 1000) : 0;
        Panel.send("touch_delay", [settings.delay]);
        Panel.send("touch_on", [settings.track_touch]);
        if (samples !== declared) {
            declared = samples;
            repeat = true;
            declare();
        }
    }

    function adjust(name, value) {
        if (value !== settings[name] && (value || name !== "sample_rate")) {
            settings[name] = value;
            if (ready) {
                apply();
            }
        }
    }

    function start() {
        ready = true;
        apply();
    }

    // Live can refuse a latency while the Set is still loading.
    function tick() {
        if (repeat) {
            repeat = false;
            declare();
        }
    }

    // Comes only when the answers start or stop coming in time.
    function answered(inTime) {
        late = !inTime;
    }

    function state() {
        return { on: Boolean(settings.track_touch), late: late, delay: Math.round(settings.delay) };
    }

    return { adjust: adjust, start: start, tick: tick, answered: answered, state: state };
})();
