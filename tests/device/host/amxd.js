// Reads a frozen .amxd: the files in it by name, and its main patcher.

const fs = require("node:fs");

const PAYLOAD = 32;
const MAIN_PATCHER = 17;

function* records(bytes) {
    for (let at = 0; at < bytes.length; at += bytes.readUInt32BE(at + 4)) {
        yield [bytes.toString("ascii", at, at + 4), bytes.subarray(at + 8, at + bytes.readUInt32BE(at + 4))];
    }
}

function readAmxd(file) {
    const payload = fs.readFileSync(file).subarray(PAYLOAD);
    const [[, directory]] = records(payload.subarray(payload.readUInt32BE(12)));
    const device = { files: {} };
    for (const [, entry] of records(directory)) {
        const { fnam, of32, sz32, flag } = Object.fromEntries(records(entry));
        const text = payload.toString("utf8", of32.readUInt32BE(), of32.readUInt32BE() + sz32.readUInt32BE());
        if (flag.readUInt32BE() === MAIN_PATCHER) device.patcher = JSON.parse(text.slice(0, -1)).patcher;
        else device.files[fnam.toString().replace(/\0+$/, "")] = text;
    }
    return device;
}

module.exports = { readAmxd };
