// One simulated Live. Each line in is [target, method, ...arguments]; the line out is the result,
// written once every datagram that was sent has had its answer.

const readline = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");
const { Device } = require("./device");
const { LiveSet } = require("./live_set");

const TIMEOUT_MS = 120_000;

const set = new LiveSet(JSON.parse(process.argv[2]));
const devices = [];
const host = { addDevice: (...args) => devices.push(new Device(set, ...args)) - 1 };

async function settle() {
    const deadline = Date.now() + TIMEOUT_MS;
    while ((await Promise.all(devices.map((device) => device.network.busy()))).includes(true)) {
        if (Date.now() > deadline) throw new Error("the engine did not answer");
        await sleep(2);
    }
}

(async () => {
    for await (const line of readline.createInterface({ input: process.stdin })) {
        const [target, method, ...args] = JSON.parse(line);
        const result = ({ set, host }[target] ?? devices[target])[method](...args);
        await settle();
        console.log(JSON.stringify(result ?? null));
    }
    process.exit();
})();
