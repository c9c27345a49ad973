// One job on the engine: open, send the notes, run, fetch the result, close.

var Request = (function () {
    // Earlier releases speak this version of the protocol, but lack some jobs and options.
    var UNKNOWN_TO_ENGINE = /is not a job|There is no (option|address)/;

    function explain(failure) {
        if (failure.code === "silence") {
            return "The engine stopped before it finished, so no clip was made. Start it, then press again.";
        }
        if (failure.code === "unknown_ticket") {
            return "The engine restarted or dropped the request, so no clip was made. Press again.";
        }
        if (/^bad_/.test(failure.code) && UNKNOWN_TO_ENGINE.test(failure.sentence)) {
            return "The engine is older than this device, and cannot do that. " + Engine.UPDATE;
        }
        return String(failure.sentence);
    }

    function flatten(lists) {
        return Array.prototype.concat.apply([], lists);
    }

    // Calls step(index, next) for each chunk, with no more unanswered than the engine allows.
    function eachChunk(count, step, done) {
        var started = 0;
        var finished = 0;

        function next() {
            finished += 1;
            advance();
        }

        function advance() {
            if (finished === count) {
                done();
            }
            while (started < count && started - finished < PROTOCOL.window) {
                started += 1;
                step(started - 1, next);
            }
        }

        advance();
    }

    function toAtoms(chunk) {
        return flatten(chunk.rows.map(function (row) {
            return PROTOCOL.requests[chunk.message].columns.map(function (column) {
                return row[column];
            });
        }));
    }

    function toChunks(parts) {
        var chunks = [];
        Object.keys(parts).forEach(function (message) {
            for (var first = 0; first < parts[message].length; first += PROTOCOL.chunkRows) {
                chunks.push({ message: message, rows: parts[message].slice(first, first + PROTOCOL.chunkRows) });
            }
        });
        return chunks;
    }

    // `parts` may hold `notes`, `tracks` and `target`, with the protocol's columns. `done` gets the
    // result's `length`, its `names`, its `values` in one list, and if `options.summary`, what was `heard`.
    function run(options, parts, done, failed) {
        var id = Link.newId();
        var uploads = toChunks(parts);
        var ticket;

        function close() {
            if (ticket !== undefined) {
                Link.ask("close", { id: id, ticket: ticket });
            }
        }

        function ask(name, values, answered) {
            values.id = id;
            values.ticket = ticket;
            Link.ask(name, values, answered, function (failure) {
                close();
                failed(explain(failure));
            });
        }

        function upload(index, next) {
            ask(uploads[index].message, { index: index, rows: toAtoms(uploads[index]) }, next);
        }

        function download(result) {
            var chunks = [];

            function finish(summary) {
                close();
                done({
                    length: result.length,
                    names: result.rows.map(String),
                    values: flatten(chunks),
                    heard: summary.text ? " " + summary.text : ""
                });
            }

            eachChunk(result.chunks, function (index, next) {
                ask("fetch", { index: index }, function (chunk) {
                    chunks[index] = chunk.rows;
                    next();
                });
            }, function () {
                if (options.summary) {
                    Link.ask("summary", { id: id, ticket: ticket }, finish, finish); // the clip matters more
                } else {
                    finish({});
                }
            });
        }

        options.chunks = uploads.length;
        options.protocol = PROTOCOL.version;
        Engine.confirm(function () {
            ask("open", options, function (opened) {
                ticket = opened.ticket;
                eachChunk(options.chunks, upload, function () {
                    ask("run", {}, download);
                });
            });
        }, failed);
    }

    function notesOf(result) {
        var columns = PROTOCOL.requests.notes.columns;
        var notes = [];
        result.values.forEach(function (value, index) {
            if (index % columns.length === 0) {
                notes.push({});
            }
            notes[notes.length - 1][columns[index % columns.length]] = value;
        });
        return notes;
    }

    return { explain: explain, run: run, notesOf: notesOf };
})();
