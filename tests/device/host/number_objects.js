// Max's objects for numbers and time, after Cycling '74's references, in the form of objects.js.
// The left inlet, 0, causes output. The others only store.

const isNumbers = (message) => message.every(Number.isFinite);
const isBang = ([selector]) => selector === "bang";

// A list in the left inlet is spread over the inlets.
function storing(values, output) {
    return (message, inlet) => {
        if (!isNumbers(message) || inlet + message.length > values.length) return false;
        values.splice(inlet, message.length, ...message.map(Math.trunc));
        if (inlet === 0) output(values);
    };
}

const operator = (operate) => (box, send) => storing([0, Number(box.words[0])], ([a, b]) => send(0, [+operate(a, b)]));

// Of `if` and `vexpr`, whose operators are JavaScript's too.
function expression(words) {
    return new Function("$", `return ${words.join(" ").replace(/\$i(\d)/g, "$[$1 - 1]")}`);
}

function midiparse(box, send) {
    let status = 0;
    let data = [];
    return ([byte]) => {
        if (byte >= 0xF8) return;
        if (byte >= 0x80) return void ([status, data] = [byte < 0xF0 ? byte & 0xF0 : 0, []]);
        if (data.push(byte) < 2) return;
        const [pitch, velocity] = data.splice(0);
        if (status === 0x80 || status === 0x90) send(0, [pitch, status === 0x90 ? velocity : 0]);
    };
}

// Flushing sends the newest first. Nothing is promised of the order of equal times.
function pipe(box, send, max) {
    let delay = Number(box.words[0]);
    return (message, inlet) => {
        if (message[0] === "flush") return max.takeTimers(({ owner }) => owner === box).reverse().forEach(({ fire }) => fire());
        if (!isNumbers(message)) return false;
        if (inlet === 1) delay = message[0];
        else max.timers.unshift({ owner: box, time: max.now + delay, fire: () => send(0, message) });
    };
}

const NUMBER_OBJECTS = {
    "+": operator((a, b) => a + b),
    "-": operator((a, b) => a - b),
    "%": operator((a, b) => a % b),
    ">": operator((a, b) => a > b),
    midiparse,
    pipe,

    pack: (box, send) => storing(box.words.map(Number), (values) => send(0, [...values])),
    unpack: (box, send) => (message) => [...message.entries()].reverse().forEach(([outlet, atom]) => send(outlet, [atom])),
    sel: (box, send) => ([value]) => (value === Number(box.words[0]) ? send(0, ["bang"]) : send(1, [value])),
    split: (box, send) => ([value]) => send(+(value < box.words[0] || value > box.words[1]), [value]),
    vexpr: (box, send) => (message) => send(0, message.map((atom) => expression(box.words)([atom]))),

    if: (box, send) => {
        const then = box.words.indexOf("then");
        const holds = expression(box.words.slice(0, then));
        const atoms = box.words.slice(then + 1).map((word) => expression([word]));
        return storing(Array(box.numinlets).fill(0), (values) => {
            if (holds(values)) send(0, atoms.map((atom) => atom(values)));
        });
    },

    int: (box, send) => {
        let value = 0;
        return (message, inlet) => {
            if (!isBang(message)) [value] = message;
            if (inlet === 0) send(0, [value]);
        };
    },

    change: (box, send) => {
        let last = Number(box.words[0]);
        return ([value]) => void (value !== last && send(0, [(last = value)]));
    },

    counter: (box, send) => {
        const [first, last] = box.words.map(Number);
        let count = first - 1;
        return (message) => isBang(message) && send(0, [(count = count < last ? count + 1 : first)]);
    },

    gate: (box, send) => {
        let open = Number(box.words[1]);
        return (message, inlet) => void (inlet === 0 ? ([open] = message) : open && send(open - 1, message));
    },

    table: (box, send) => {
        const attribute = (name) => Number(box.words[box.words.indexOf(name) + 1]);
        const values = Array(attribute("@size")).fill(0);
        return ([index, value]) => {
            if (!(index in values) || value >= attribute("@range")) return false;
            if (value === undefined) send(0, [values[index]]);
            else values[index] = value;
        };
    },

    zl: (box, send) => {
        const [longest, mode] = box.words;
        const queue = [];
        return (message) => {
            if (mode !== "queue" || (isBang(message) ? !queue.length : queue.length >= longest)) return false;
            if (isBang(message)) send(0, [queue.shift()]);
            else queue.push(...message);
        };
    },
};

module.exports = { NUMBER_OBJECTS };
