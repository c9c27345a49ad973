// A strict LiveAPI. As in Live, a bad call throws nothing: it prints an error and returns 1.
// Where accounts of Live differ, `quirks` chooses; the tests run under both sets.

const { NOTE_DEFAULTS } = require("./live_set");

const MARKERS = ["loop_start", "loop_end", "start_marker", "end_marker"];
const METRE = ["signature_numerator", "signature_denominator"];
const CLIP_SETTABLE = ["name", "color", "groove", "looping", ...METRE, ...MARKERS];
const DEVICE = ["can_have_drum_pads", "can_have_chains"];
const READABLE = {
    "Song": ["can_redo", "tempo", "tracks", ...METRE, "root_note", "scale_intervals", "scale_mode"],
    "Song.View": ["detail_clip", "highlighted_clip_slot", "selected_track"],
    "Application.View": ["focused_document_view"],
    "Track": ["name", "is_frozen", "has_midi_input", "clip_slots", "devices", "arrangement_clips", "take_lanes"],
    "TakeLane": ["name", "arrangement_clips"],
    "ClipSlot": ["clip", "has_clip", "is_triggered"],
    "Clip": ["is_midi_clip", "is_recording", "is_overdubbing", "has_groove", "start_time", "end_time", ...CLIP_SETTABLE],
    "MaxDevice": DEVICE,
    "RackDevice": [...DEVICE, "chains"],
    "Chain": ["devices"],
};
const SETTABLE = { "Clip": CLIP_SETTABLE, "Track": ["name"], "TakeLane": ["name"], "Song.View": READABLE["Song.View"] };
const OBJECT_VALUED = ["groove", ...READABLE["Song.View"]];
const NOTE_FIELDS = ["pitch", "start_time", "duration", ...Object.keys(NOTE_DEFAULTS)];
const VOID = ["id", 0];

class Rejected extends Error {}

function need(condition, reason) {
    if (!condition) throw new Rejected(reason);
}

function functionsOf(set, quirks) {
    const byId = (text) => set.objects.get(Number(/^id (\d+)$/.exec(text)?.[1]));
    const unfrozen = (slot) => need(!slot.canonical_parent.is_frozen, "the track is frozen");

    function notesOut(clip, notes) {
        need(clip.is_midi_clip, "not a MIDI clip");
        const sorted = [...notes].sort((a, b) => a.pitch - b.pitch || a.start_time - b.start_time);
        const text = JSON.stringify({ notes: sorted }, ["notes", "note_id", ...NOTE_FIELDS]);
        return text.slice(0, quirks.longestAnswer);
    }

    function notesIn(argument, fields) {
        need(typeof argument === quirks.notesAs, "Invalid syntax");
        need(typeof argument !== "string" || argument.length < 32768, "the symbol is too long");
        const { notes } = JSON.parse(typeof argument === "string" ? argument : JSON.stringify(argument));
        for (const note of notes) {
            need(Object.keys(note).every((key) => fields.includes(key)), "unknown key in a note");
            need(Object.values(note).every(Number.isFinite), "not a number in a note");
            need(Number.isInteger(note.pitch) && note.pitch >= 0 && note.pitch < 128, "bad pitch");
            need(note.duration > 0 && "start_time" in note && !(note.velocity > 127), "bad note");
        }
        return notes;
    }

    // As in Live, it cuts what it covers. Tests take that as a fault.
    function createArrangementClip(lane, start, length) {
        const track = lane.type === "Track" ? lane : lane.canonical_parent;
        need(track.take_lanes, "no such function");
        need(!track.is_frozen && start >= 0 && length > 0, "cannot create a clip");
        need(lane.arrangement_clips.every((clip) => clip.end_time <= start || clip.start_time >= start + length), "cuts a clip");
        set.makeClip(lane, length, { start_time: start, end_time: start + length });
    }

    return {
        byId,
        Track: {
            create_midi_clip: createArrangementClip,
            create_take_lane(track) {
                need(track.take_lanes && !track.is_frozen, "cannot create a take lane");
                set.makeLane(track);
            },
        },
        TakeLane: { create_midi_clip: createArrangementClip },
        Song: {
            create_midi_track(song, index) {
                need(index >= 0 && index <= song.tracks.length && song.tracks.length < set.maxTracks, "cannot create a track");
                set.addTrack(`${index + 1}-MIDI`);
                song.tracks.splice(index, 0, song.tracks.pop());
            },
            create_scene(song, index) {
                need(index === -1 && set.createScene(), "cannot create a scene");
            },
        },
        "Application.View": {
            is_view_visible: (view, name) => +(set.detailView === name),
            show_view(view, name) {
                need(["Detail/Clip", "Detail/DeviceChain"].includes(name), "no such view");
                set.detailView = name;
            },
            hide_view(view, name) {
                need(name === "Detail", "no such view");
                set.detailView = null;
            },
        },
        ClipSlot: {
            create_clip(slot, length) {
                unfrozen(slot);
                need(!slot.clip && length > 0 && slot.canonical_parent.has_midi_input, "cannot create a clip");
                set.makeClip(slot, length);
            },
            delete_clip: (slot) => set.remove(slot.clip.id),
            duplicate_clip_to(slot, target) {
                need(slot.clip && byId(target)?.type === "ClipSlot", "cannot duplicate");
                unfrozen(byId(target));
                const { id, canonical_parent, notes, ...rest } = slot.clip;
                const copies = notes.map((note) => ({ ...note, note_id: ++set.lastNoteId }));
                set.makeClip(byId(target), 0, { ...rest, notes: copies }); // overwrites
            },
        },
        Clip: {
            get_all_notes_extended: (clip) => notesOut(clip, clip.notes),
            get_notes_extended: (clip, pitch, pitches, start, span) => notesOut(clip, clip.notes.filter(
                (note) => note.pitch >= pitch && note.pitch < pitch + pitches
                    && note.start_time >= start && note.start_time < start + span)),
            get_selected_notes_extended: (clip) => notesOut(clip, clip.notes.filter((note) => clip.selected.includes(note.note_id))),
            deselect_all_notes: (clip) => void (clip.selected = []),
            add_new_notes(clip, argument) {
                for (const note of notesIn(argument, NOTE_FIELDS)) set.addNote(clip, note);
                clip.selected = [set.lastNoteId]; // at worst
            },
            apply_note_modifications(clip, argument) {
                const own = new Map(clip.notes.map((note) => [note.note_id, note]));
                const notes = notesIn(argument, ["note_id", ...NOTE_FIELDS]);
                need(notes.every((note) => own.has(note.note_id)), "unknown note id");
                for (const note of notes) {
                    clip.notes = clip.notes.filter((other) => other.note_id !== note.note_id);
                    set.addNote(clip, { ...own.get(note.note_id), ...NOTE_DEFAULTS, ...note });
                }
            },
        },
    };
}

function setMarker(clip, name, value) {
    const next = { ...clip, [name]: value };
    need(next.loop_start < next.loop_end && next.start_marker < next.end_marker, "markers cross");
    if (name === "start_marker" && !clip.looping) return; // ignored without a word
    clip[name] = value;
    if (!clip.looping && name === "loop_start") clip.start_marker = value;
}

function atomsOf(object, name) {
    const value = { has_clip: +!!object.clip, has_groove: +!!object.groove }[name] ?? object[name];
    if (name === "name" && /^\d+$/.test(value)) return [Number(value)];
    return [value].flat().flatMap((item) => (typeof item === "object" ? ["id", item?.id ?? 0] : item));
}

// `max` says whether the API may be used now, and takes what would be printed.
function makeLiveApi(set, device, quirks, max) {
    const functions = functionsOf(set, quirks);
    const paths = {
        "live_set": set.song, "live_set view": set.view, "live_app view": set.appView, "this_device": device,
    };
    const readable = (object) => (READABLE[object.type] ?? []).filter(
        (name) => !["Song", "Track"].includes(object.type) || name in object);

    return class LiveAPI {
        #object = null;

        constructor(path) {
            max.liveApiObjects += 1;
            this.path = path;
        }

        get #live() {
            return this.#object && set.alive(this.#object) ? this.#object : null;
        }

        #attempt(what, action) {
            try {
                need(max.mayUseLiveApi(), "the Live API is not available here");
                need(this.#live, "no valid object set");
                return action(this.#live);
            } catch (error) {
                if (!(error instanceof Rejected)) throw error;
                max.fault(`${what}: ${error.message}`);
                return 1;
            }
        }

        set path(path) {
            if (!max.mayUseLiveApi() || !paths[path]) max.fault(`path ${path}: not available`);
            this.#object = paths[path];
        }

        get unquotedpath() { return this.#live && !this.#live.pathless ? "live_set and so on" : ""; }
        get type() { return this.#live?.type ?? "unknown"; }
        get info() { return this.#live ? readable(this.#live).map((name) => `property ${name}`).join("\n") : "No object"; }

        get id() {
            const id = (quirks.deletedKeepsId ? this.#object : this.#live)?.id ?? 0;
            return quirks.idAs === "string" ? String(id) : id;
        }

        set id(id) {
            const object = set.objects.get(id);
            if (!object || !set.alive(object)) max.fault(`set id: invalid id ${id}`);
            if (object && set.alive(object)) this.#object = object;
            else if (!quirks.deletedKeepsId) this.#object = null;
        }

        get(name) {
            return this.#attempt(`get ${name}`, (object) => {
                need(name === "canonical_parent" || readable(object).includes(name), "no such property");
                if (name === "chains") max.rackSearches += 1;
                const gone = OBJECT_VALUED.includes(name) && !set.alive(object[name]);
                return gone ? VOID : atomsOf(object, name);
            });
        }

        set(name, value) {
            return this.#attempt(`set ${name}`, (object) => {
                need(SETTABLE[object.type]?.includes(name), "not settable");
                if (OBJECT_VALUED.includes(name)) need((value = functions.byId(value)), "not an id");
                else need(name === "name" ? typeof value === "string" : Number.isFinite(value), "wrong type");
                if (MARKERS.includes(name)) setMarker(object, name, value);
                else object[name] = value;
                if ("end_time" in object && !object.looping) object.end_time = object.start_time + object.loop_end - object.loop_start;
                if (name === "detail_clip") set.selected = value;
                return 1;
            });
        }

        call(name, ...args) {
            return this.#attempt(`call ${name}`, (object) => {
                need(functions[object.type]?.[name], "no such function");
                return functions[object.type][name](object, ...args) ?? VOID;
            });
        }
    };
}

module.exports = { makeLiveApi };
