// Max's js object: a script's global functions take messages, and only ES5's library exists.

const vm = require("node:vm");

const ES5 = {
    "globalThis": "Object Function Array String Boolean Number Math Date RegExp JSON Error TypeError "
        + "RangeError SyntaxError NaN Infinity undefined parseInt parseFloat isNaN isFinite",
    "Object": "prototype keys create defineProperty getOwnPropertyNames getPrototypeOf freeze",
    "Array": "prototype isArray",
    "Number": "prototype",
    "Math": "abs ceil floor max min pow random round sqrt log exp PI",
    "Array.prototype": "constructor length toString concat join pop push reverse shift slice sort splice "
        + "unshift indexOf lastIndexOf every some forEach map filter reduce reduceRight",
    "String.prototype": "constructor length toString valueOf charAt charCodeAt concat indexOf lastIndexOf "
        + "match replace search slice split substring toLowerCase toUpperCase trim",
};

function loadScript(text, maxGlobals) {
    const context = vm.createContext({});
    const owners = Object.keys(ES5).map((name) => [vm.runInContext(name, context), ES5[name].split(" ")]);
    for (const [owner, kept] of owners) {
        for (const name of Object.getOwnPropertyNames(owner)) {
            if (!kept.includes(name)) Reflect.deleteProperty(owner, name);
        }
    }
    Object.assign(context, maxGlobals, { arrayfromargs: (args) => Array.from(args) });
    vm.runInContext(text, context);
    return context;
}

module.exports = { loadScript };
