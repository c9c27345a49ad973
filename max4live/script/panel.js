// What the script shows, and the controls' values. Outlet 0 goes to a route, whose first word names a box.

function DeviceError(text) {
    this.text = text;
}

var Panel = (function () {
    var STATUS_LETTERS = 260; // about three lines

    var shown = {};
    var deferred = [];

    function send(box, message) {
        outlet(0, [box].concat(message));
    }

    // The engine is polled twice a second; only a change is worth drawing.
    function show(box, selector, value) {
        var place = box + " " + selector;
        if (shown[place] !== value) {
            shown[place] = value;
            send(box, [selector, value]);
        }
    }

    function label(button, text) {
        show(button, "text", text);
        show(button, "texton", text);
    }

    function say(text) {
        var fits = text.length <= STATUS_LETTERS;
        show("status", "set", fits ? text : text.slice(0, STATUS_LETTERS - 3) + "...");
    }

    function sending(name) {
        say("Sending " + brief(name) + " to the engine...");
    }

    // Whatever goes wrong in `action` reaches the status line, and the next press starts afresh.
    function reporting(action) {
        try {
            action();
        } catch (fault) {
            if (fault instanceof DeviceError) {
                say(fault.text);
            } else {
                say("A fault in the device: " + fault + ". Please report it.");
            }
        }
    }

    // Goes once round the patcher's queue, which needs no timer and so works with audio off.
    function later(action) {
        deferred.push(action);
        send("queue", ["resume"]);
    }

    function resume() {
        reporting(deferred.shift());
    }

    function title(name) {
        return name.charAt(0).toUpperCase() + name.slice(1);
    }

    // Names are cut so that the end of the line stays on the panel.
    function brief(name) {
        return name.length > 28 ? name.slice(0, 12) + "..." + name.slice(-13) : name;
    }

    return {
        settings: SETTINGS,
        send: send,
        show: show,
        label: label,
        say: say,
        sending: sending,
        reporting: reporting,
        later: later,
        resume: resume,
        title: title,
        brief: brief
    };
})();
