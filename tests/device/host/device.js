// Loads an .amxd and passes messages along its patch cords, as Max does inside Live.

const { readAmxd } = require("./amxd");
const { makeLiveApi } = require("./live_api");
const { Network } = require("./network");
const { NUMBER_OBJECTS } = require("./number_objects");
const { OBJECTS } = require("./objects");

class Device {
    constructor(set, file, track, enginePort, quirks) {
        Object.assign(this, readAmxd(file), {
            set, queue: [], clocks: new Set(), console: [], midiOut: [], now: 0, timers: [], sampleRate: 48000,
            latency: 0, undoSteps: 0, scriptCalls: 0, liveApiObjects: 0, rackSearches: 0,
            liveIsReady: false, lowPriority: false,
        });
        // Cords from one outlet have no order that a patcher should count on.
        const cords = this.patcher.lines.map(({ patchline }) => patchline);
        this.cords = new Map();
        for (const { source, destination } of quirks.cordsReversed ? cords.reverse() : cords) {
            this.cords.set(source.join(), [...(this.cords.get(source.join()) ?? []), destination]);
        }
        const owner = set.objects.get(track);
        const own = set.make("MaxDevice", owner, { can_have_drum_pads: 0, can_have_chains: 0 });
        owner.devices.unshift(own);
        this.LiveAPI = makeLiveApi(set, own, quirks, this);
        this.network = new Network(enginePort, quirks.floats, (message) => this.packet(message), (text) => this.fault(text));
        this.boxes = this.patcher.boxes.map(({ box }) => this.instantiate(box));
        this.byId = new Map(this.boxes.map((box) => [box.id, box]));
    }

    instantiate(box) {
        const [kind, ...words] = box.maxclass === "newobj" ? box.text.split(" ") : [box.maxclass];
        const parameter = box.saved_attribute_attributes?.valueof;
        const initial = parameter?.parameter_initial ?? [0];
        const state = {
            text: box.text,
            value: kind === "pattr" ? initial : initial[0],
            items: ["live.menu", "live.tab"].includes(kind) ? parameter.parameter_enum : undefined,
            hidden: Boolean(box.hidden),
            transition: box.transition,
        };
        Object.assign(box, { kind, words, parameter, state });
        box.receive = OBJECTS[kind](box, (outlet, message) => this.send(box, outlet, message), this);
        return box;
    }

    find(name) {
        return this.boxes.find((box) => [box.parameter?.parameter_longname, box.varname, box.kind].includes(name));
    }

    send(box, outlet, message) {
        for (const [id, inlet] of this.cords.get([box.id, outlet].join()) ?? []) {
            const target = this.byId.get(id);
            if ((inlet !== 0 && !(target.kind in NUMBER_OBJECTS)) || target.receive(message, inlet) === false) {
                this.fault(`${target.varname} doesn't understand ${message[0]}`);
            }
        }
    }

    fault(text) {
        this.console.push(text);
    }

    mayUseLiveApi() {
        return this.liveIsReady && this.lowPriority;
    }

    // An event starts where the Live API is forbidden; only deferlow leads out of there.
    event(action) {
        action();
        this.lowPriority = true;
        while (this.queue.length) {
            this.set.drawClipView();
            this.queue.shift()();
        }
        this.lowPriority = false;
        if (this.timers.some(({ time }) => time <= this.now)) this.runTimers(this.now);
    }

    runTimers(until) {
        for (let time; (time = Math.min(...this.timers.map((timer) => timer.time))) <= until;) {
            this.now = time;
            for (const { fire } of this.takeTimers((timer) => timer.time === time)) fire();
        }
        this.now = until;
    }

    takeTimers(chosen) {
        const taken = this.timers.filter(chosen);
        this.timers = this.timers.filter((timer) => !chosen(timer));
        return taken;
    }

    // What tests call.

    // At worst every control fires as a Set or preset loads, buttons too. With `onlySaved`,
    // those that the preset does not hold stay still.
    load(saved, onlySaved) {
        const restore = () => {
            for (const box of this.boxes.filter(({ parameter }) => parameter)) {
                if (this.liveIsReady && box.parameter.parameter_invisible === 2) continue;
                if (onlySaved && !(box.parameter.parameter_longname in saved)) continue;
                box.state.value = saved[box.parameter.parameter_longname] ?? box.state.value;
                box.receive([box.kind === "pattr" ? "bang" : "outputvalue"]);
            }
        };
        const announce = () => {
            this.liveIsReady = true;
            this.send(this.find("live.thisdevice"), 0, ["bang"]);
        };
        this.event(restore);
        this.event(announce);
    }

    save() {
        const stored = this.boxes.filter(({ parameter }) => parameter && parameter.parameter_invisible !== 2);
        return Object.fromEntries(stored.map((box) => [box.parameter.parameter_longname, box.state.value]));
    }

    operate(name, value) {
        const box = this.find(name);
        const chosen = typeof value === "string" ? box.state.items.indexOf(value) : value;
        if (chosen < 0) throw new Error(`${name} has no ${value}`);
        if (box.parameter.parameter_invisible !== 2) this.set.song.can_redo = 0;
        this.event(() => box.receive([chosen]));
    }

    // Live sets a mapped button's parameter. Whether that bangs depends on its `transition`.
    moveMapped(name, value) {
        const box = this.find(name);
        const bangs = value !== box.state.value && (value === 1 || box.state.transition === 2);
        this.event(() => box.receive(bangs ? [value] : ["set", value]));
    }

    // A mapped key or note turns it on and off by turns; a momentary controller does both.
    pressMapped(name, momentary) {
        this.set.song.can_redo = 0;
        for (const value of momentary ? [1, 0] : [1 - this.find(name).state.value]) this.moveMapped(name, value);
    }

    // A stored button's press is a step in Live's history, and undoing it moves the button back.
    undoPress(name) {
        this.set.song.can_redo = 1;
        this.moveMapped(name, 1 - this.find(name).state.value);
    }

    enable(on) {
        this.event(() => this.send(this.find("live.thisdevice"), 1, [+on]));
    }

    changeSampleRate(rate) {
        this.sampleRate = rate;
        this.event(() => this.find("dspstate~").receive(["bang"]));
    }

    tick() {
        for (const clock of this.clocks) this.event(() => this.send(clock, 0, ["bang"]));
    }

    packet(message) {
        this.event(() => this.send(this.find("udpreceive"), 0, message));
    }

    play(bytes) {
        this.event(() => bytes.forEach((byte) => this.send(this.find("midiin"), 0, [byte])));
    }

    // Moves MIDI's clock on. Returns each byte that has come out since the last call, with its time.
    advance(milliseconds) {
        this.event(() => this.runTimers(this.now + milliseconds));
        return this.midiOut.splice(0);
    }

    cable(conditions) {
        this.network.change(conditions);
    }

    shown() {
        return Object.fromEntries(this.boxes.filter((box) => box.presentation).map((box) => [box.varname, box.state]));
    }

    record() {
        const { undoSteps, liveApiObjects, rackSearches, scriptCalls, latency, network: { sent, ports } } = this;
        return { undoSteps, liveApiObjects, rackSearches, scriptCalls, latency, sent, ports };
    }

    readConsole() {
        return this.console.splice(0);
    }
}

module.exports = { Device };
