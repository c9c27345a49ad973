// The Max objects that the device uses, after Cycling '74's references. Each takes its box and
// returns what it does with a message, an array of atoms, in an inlet. Anything else is a fault.

const { NUMBER_OBJECTS } = require("./number_objects");
const { loadScript } = require("./script_engine");

const isNumber = (atom) => typeof atom === "number";

function control(box, send) {
    const { state } = box;
    const output = () => {
        if (box.mode === 0) return send(0, ["bang"]);
        if (box.maxclass === "live.menu") send(1, [state.items[state.value]]);
        send(0, [state.value]);
    };
    const store = (value) => {
        const { parameter_mmin = 0, parameter_mmax } = box.parameter;
        const last = state.items ? state.items.length - 1 : parameter_mmax;
        state.value = Math.min(Math.max(value, parameter_mmin), last);
    };
    return ([selector, ...atoms]) => {
        if (isNumber(selector)) return store(selector), output();
        if (selector === "outputvalue") return output();
        if (selector === "set" && isNumber(atoms[0])) return store(atoms[0]);
        if (box.maxclass === "live.text" && ["text", "texton"].includes(selector) && atoms.length === 1) {
            return void (state[selector] = atoms[0]);
        }
        if (["fontsize", "transition"].includes(selector) && isNumber(atoms[0])) return void (state[selector] = atoms[0]);
        // Live fixes the range of the parameters it knows. At worst, a refill resets and fires.
        if (selector === "_parameter_range" && box.parameter.parameter_invisible === 2) {
            Object.assign(state, { items: atoms, value: 0 });
            return output();
        }
        return false;
    };
}

const OBJECTS = {
    ...NUMBER_OBJECTS,
    "live.text": control, "live.menu": control, "live.dial": control,
    "live.numbox": control, "live.toggle": control, "live.tab": control,
    "live.banks": () => () => false,
    "live.line": () => () => false,
    "live.thisdevice": () => () => false,
    "midiin": () => () => false,
    "live.comment": (box) => ([selector, ...atoms]) => selector === "set" && void (box.state.text = atoms.join(" ")),
    "message": (box, send) => (message) => send(0, box.text.split(" ").map((word) => (word[0] === "$" ? message[word[1] - 1] : word))),
    "dspstate~": (box, send, max) => () => send(1, [max.sampleRate]),
    "midiout": (box, send, max) => (bytes) => void max.midiOut.push(...bytes.map((byte) => [max.now, byte])),
    "deferlow": (box, send, max) => (message) => void max.queue.push(() => send(0, message)),
    "qmetro": (box, send, max) => ([start]) => start === "bang" && void max.clocks.add(box),

    udpreceive: (box, send, max) => ([selector, value]) => {
        if (selector === "quiet") return void (box.state.quiet = value);
        if (selector !== "port") return false;
        if (!box.state.quiet) max.fault(`udpreceive: binding to port ${value}`);
        max.network.listen(value);
    },

    t: (box, send) => (message) => {
        for (let outlet = box.words.length - 1; outlet >= 0; outlet--) {
            send(outlet, { b: ["bang"], i: message.slice(0, 1), l: message }[box.words[outlet]]);
        }
    },

    thispatcher: (box, send, max) => ([selector, verb, name]) => {
        if (selector === "latency" && max.liveIsReady && Number.isInteger(verb)) return void (max.latency = verb);
        const target = max.boxes.find(({ varname }) => varname === name);
        if (selector !== "script" || !["show", "hide"].includes(verb) || !target) return false;
        target.state.hidden = verb === "hide";
    },

    prepend: (box, send) => (message) => {
        if (message[0] === "set") box.words = message.slice(1);
        else send(0, [...box.words, ...message]);
    },

    route: (box, send) => (message) => {
        const outlet = box.words.indexOf(message[0]);
        if (outlet < 0) send(box.words.length, message);
        else send(outlet, message.length > 1 ? message.slice(1) : ["bang"]);
    },

    pattr: (box, send, max) => (message) => {
        if (["init", "assign", "bindto", "type", "thru", "min", "max"].includes(message[0])) return false;
        if (message[0] !== "bang") {
            box.state.value = message;
            max.undoSteps += 1;
        }
        send(0, box.state.value);
    },

    udpsend: (box, send, max) => {
        if (box.words[0] !== "127.0.0.1") max.fault("udpsend leaves this machine");
        max.network.destination = Number(box.words[1]);
        return (message) => {
            if (message[0] === "port") max.network.destination = message[1];
            else max.network.send(message);
        };
    },

    js: (box, send, max) => {
        const outlet = (index, ...args) => {
            const atoms = Array.from(args).flat();
            if (!atoms.every((atom) => typeof atom === "string" || Number.isFinite(atom))) {
                max.fault(`outlet: not an atom in ${JSON.stringify(atoms)}`);
            }
            send(index, atoms);
        };
        const script = loadScript(max.files[box.words[0]], { outlet, LiveAPI: max.LiveAPI });
        if (script.inlets !== box.numinlets || script.outlets !== box.numoutlets) {
            max.fault("js: the script's inlets and outlets are not the box's");
        }
        return ([selector, ...atoms]) => {
            max.scriptCalls += 1;
            return typeof script[selector] === "function" && void script[selector](...atoms);
        };
    },
};

module.exports = { OBJECTS };
