// What each button does. A click always counts. But only a parameter that Live stores can be mapped,
// and Live moves those itself when it loads a preset or undoes a press, so those have to be checked.

var Buttons = (function () {
    var ACTIONS = {
        transfer: Jobs.transfer,
        another_take: Redo.press,
        perform: Performance.perform,
        dynamics: Performance.touch,
        generate: Generate.press,
        vary: Jobs.vary,
        morph: Morph.press,
        reimagine: Jobs.reimagine,
        classify: Jobs.classify
    };
    var IN_EVERY_PRESET = ["transfer", "another_take", "dynamics", "transfer_next", "dynamics_next", "live_next"];
    var PENDING_TICKS = 3; // a press may enter Live's history only when the button is let go

    var pressed = [];
    var momentary = 0;
    var pending = null;
    var inHistory = {}; // how many presses, by the state that they were made in

    MENUS.forEach(function (job) {
        ACTIONS[job + "_next"] = function () {
            Menus.next(job);
        };
    });

    function click(button) {
        pending = null;
        Menus.followTrack();
        ACTIONS[button]();
    }

    // A real press is a new step in Live's history, which leaves nothing to redo.
    function afterUndo() {
        return LiveSet.number(LiveSet.find("live_set"), "can_redo") === 1;
    }

    function accept(button) {
        var state = stateAt(button);
        if (!afterUndo()) {
            inHistory[state] = (inHistory[state] || 0) + 1;
        }
        click(button);
    }

    function stateAt(button) {
        return [button, Result.newestInSet(), Object.keys(FIRST_STYLES).map(Menus.style)].join();
    }

    // While no clip or style is taken back, Undo and Redo can each reach only the presses made in
    // this state. A button that comes more often is the user's, so it can never be locked out.
    function check(button) {
        if (!afterUndo()) {
            accept(button);
            return;
        }
        var state = stateAt(button);
        var times = pending && pending.state === state ? pending.times + 1 : 1;
        pending = { button: button, state: state, times: times, ticks: PENDING_TICKS };
        if (times > 2 * (inHistory[state] || 1)) {
            accept(button);
        }
    }

    function tick() {
        if (!pending || !pending.ticks) {
            return;
        }
        pending.ticks -= 1;
        // A last Redo also leaves nothing to redo, but it brings a clip or a style back.
        if (!afterUndo() && stateAt(pending.button) === pending.state) {
            accept(pending.button);
        } else if (!pending.ticks) {
            Panel.say("Undo seems to have moved a mapped button, so nothing was done. If you pressed it, press again.");
        }
    }

    // Every button at once is a preset loading. One from the first release has fewer.
    function act() {
        var buttons = pressed.splice(0, pressed.length);
        var everyButton = IN_EVERY_PRESET.every(function (button) {
            return buttons.indexOf(button) >= 0;
        });
        if (!everyButton) {
            buttons.forEach(function (button) {
                Panel.reporting(function () {
                    check(button);
                });
            });
        }
    }

    function press(button) {
        if (pressed.push(button) === 1) {
            Panel.later(act);
        }
    }

    // A preset has just loaded, which may have moved any of them.
    function forget() {
        pressed = [];
    }

    // A key turns a button on and off by turns. A momentary controller does both in one press.
    function setMomentary(value) {
        if (value !== momentary) {
            momentary = value;
            Panel.send("mappable", ["transition", momentary ? TRANSITIONS.onRise : TRANSITIONS.onAnyChange]);
        }
    }

    return { click: click, press: press, forget: forget, setMomentary: setMomentary, tick: tick };
})();
