// One device's udpsend and udpreceive on real loopback sockets, with a cable that tests can cut.

const dgram = require("node:dgram");
const osc = require("./osc");

const LOOPBACK = "127.0.0.1";

class Network {
    constructor(enginePort, floats, deliver, fault) {
        Object.assign(this, { enginePort, floats, deliver, fault });
        this.sender = dgram.createSocket("udp4");
        this.destination = null;
        this.receiver = null;
        this.binding = Promise.resolve();
        this.ports = [];
        this.sent = [];
        this.unanswered = new Map(); // how many messages, by id
        this.held = [];
        this.conditions = { cut: false, holding: null, loseEvery: 0, takenPorts: 0, unattended: false };
        this.datagrams = 0;
    }

    // Max reports nothing to the patcher when a port is taken.
    listen(port) {
        const taken = this.ports.push(port) <= this.conditions.takenPorts;
        this.unanswered.clear();
        this.binding = this.binding.then(() => new Promise((done) => {
            this.receiver?.close();
            this.receiver = null;
            if (taken) return done();
            const socket = dgram.createSocket("udp4");
            socket.on("message", (packet) => this.receive(osc.decode(packet)));
            socket.once("error", done);
            socket.bind(port, LOOPBACK, () => done((this.receiver = socket)));
        }));
    }

    loses() {
        const { loseEvery } = this.conditions;
        this.datagrams = (this.datagrams * 1103515245 + 12345) % 2 ** 21;
        return loseEvery > 0 && (this.datagrams >> 8) % loseEvery === 0;
    }

    count(id, change) {
        const left = (this.unanswered.get(id) ?? 0) + change;
        if (left > 0) this.unanswered.set(id, left);
        else this.unanswered.delete(id);
    }

    receive(message) {
        this.count(message[1], -1);
        if (!this.loses()) this.deliver(message);
    }

    send(message) {
        const packet = osc.encode(message, this.floats);
        if (packet.length > 1400 || message.length > 251) this.fault(`too large: ${message[0]}`);
        this.sent.push(message);
        if (message[0] === this.conditions.holding) return this.held.push(message);
        const port = this.destination;
        this.binding = this.binding.then(() => {
            // Only the test's own engine is ever addressed, and only with a reply port that we hold.
            const ours = port === this.enginePort && this.receiver?.address().port === message[2];
            if (!ours || this.conditions.cut || this.loses()) return;
            if (!this.conditions.unattended) this.count(message[1], +1); // else nobody will answer
            this.sender.send(packet, port, LOOPBACK);
        });
    }

    change(conditions) {
        Object.assign(this.conditions, conditions);
        for (const message of this.held.splice(0)) this.send(message);
    }

    async busy() {
        await this.binding;
        return this.unanswered.size > 0;
    }
}

module.exports = { Network };
