// A Live Set, with the rules that Live applies to clips and notes, and the things a user does to it.

const NOTE_DEFAULTS = {
    velocity: 100, mute: 0, probability: 1, velocity_deviation: 0, release_velocity: 64,
};

class LiveSet {
    constructor({ scenes = 4, maxScenes = Infinity, maxTracks = Infinity, takeLanes = false, tempo = 120, metre = [4, 4], scale }) {
        this.objects = new Map();
        this.lastNoteId = 0;
        Object.assign(this, { scenes, maxScenes, maxTracks, takeLanes });
        this.song = this.make("Song", null, {
            tempo, signature_numerator: metre[0], signature_denominator: metre[1], tracks: [], can_redo: 0, ...scale,
        });
        this.view = this.make("Song.View", this.song, {
            detail_clip: null, highlighted_clip_slot: null, selected_track: null,
        });
        this.appView = this.make("Application.View", null, { focused_document_view: "Session" });
        this.detailView = "Detail/DeviceChain"; // where the device is, so a user has it open
        this.selected = null;
    }

    make(type, parent, properties) {
        const object = { id: this.objects.size + 1, type, canonical_parent: parent, ...properties };
        this.objects.set(object.id, object);
        return object;
    }

    alive(object) {
        return !object || (!object.deleted && this.alive(object.canonical_parent));
    }

    makeSlot(track) {
        track.clip_slots.push(this.make("ClipSlot", track, { clip: null, is_triggered: 0 }));
    }

    makeClip(parent, length, properties) {
        const clip = this.make("Clip", parent, {
            name: "", color: 0, is_midi_clip: 1, is_recording: 0, is_overdubbing: 0, groove: null,
            signature_numerator: 4, signature_denominator: 4, envelopes: false, notes: [], selected: [],
            looping: 1, loop_start: 0, loop_end: length, start_marker: 0, end_marker: length,
            ...properties,
        });
        if (parent.type === "ClipSlot") parent.clip = clip;
        else parent.arrangement_clips.push(clip);
        return clip;
    }

    makeLane(track) {
        const lane = this.make("TakeLane", track, { name: "Lane", arrangement_clips: [] });
        track.take_lanes?.push(lane);
        return lane;
    }

    // Silently, a new note cuts the one that it starts in and removes those that it covers.
    addNote(clip, note) {
        const end = note.start_time + note.duration;
        clip.notes = clip.notes.filter((old) => {
            if (old.pitch !== note.pitch) return true;
            if (old.start_time >= note.start_time) return old.start_time >= end;
            if (old.start_time + old.duration > note.start_time) old.duration = note.start_time - old.start_time;
            return true;
        });
        clip.notes.push({ note_id: ++this.lastNoteId, ...NOTE_DEFAULTS, ...note });
    }

    createScene() {
        if (this.scenes >= this.maxScenes) return false;
        this.scenes += 1;
        this.song.tracks.forEach((track) => this.makeSlot(track));
        return true;
    }

    // detail_clip follows the selection only while Clip View is on show.
    drawClipView() {
        if (this.detailView === "Detail/Clip") this.view.detail_clip = this.selected;
    }

    // What tests call, with ids.

    addTrack(name) {
        const track = this.make("Track", this.song, {
            name, is_frozen: 0, has_midi_input: 1, clip_slots: [], devices: [], arrangement_clips: [],
            ...(this.takeLanes && { take_lanes: [] }),
        });
        track.devices.push(this.make("MixerDevice", track));
        for (let scene = 0; scene < this.scenes; scene++) this.makeSlot(track);
        this.song.tracks.push(track);
        return track.id;
    }

    addRack(owner, drums) {
        const parent = this.objects.get(owner);
        const rack = this.make("RackDevice", parent, { can_have_drum_pads: +drums, can_have_chains: 1 });
        rack.chains = [this.make("Chain", rack, { devices: [] })];
        parent.devices.push(rack);
        return rack.chains[0].id;
    }

    // `scene` is a number, "arrangement" or "take lane".
    addClip(trackId, scene, { notes, groove, ...properties }) {
        const track = this.objects.get(trackId);
        const parent = track.clip_slots[scene] ?? (scene === "take lane" ? this.makeLane(track) : track);
        const start = properties.start_time ?? 0;
        const span = parent.type !== "ClipSlot" && { start_time: start, end_time: start + properties.loop_end - (properties.loop_start ?? 0) };
        const clip = this.makeClip(parent, 4, { ...span, ...properties });
        if (groove) clip.groove = this.make("Groove", this.song);
        clip.notes = notes.map((note) => ({ note_id: ++this.lastNoteId, ...NOTE_DEFAULTS, ...note }));
        return clip.id;
    }

    // A click on a clip, a slot or a track's lane in Arrangement View.
    select(id) {
        const line = [];
        for (let object = this.objects.get(id); object; object = object.canonical_parent) line.push(object);
        const find = (type) => line.find((object) => object.type === type) ?? null;
        this.selected = find("Clip");
        this.view.selected_track = find("Track");
        this.appView.focused_document_view = find("ClipSlot") ? "Session" : "Arranger";
        this.view.highlighted_clip_slot = find("ClipSlot") ?? this.view.highlighted_clip_slot;
        this.drawClipView();
    }

    selectTrack(id) {
        this.view.selected_track = this.objects.get(id);
    }

    // "Detail/Clip", "Detail/DeviceChain" or null. Returns the one before.
    showDetail(name) {
        const before = this.detailView;
        this.detailView = name;
        this.drawClipView();
        return before;
    }

    // Undo and Redo of a clip's creation.
    restore(id, present) {
        const clip = this.objects.get(id);
        clip.deleted = !present;
        clip.canonical_parent.clip = present ? clip : null;
    }

    forgetRedo() {
        this.song.can_redo = 0;
    }

    edit(id, properties) {
        Object.assign(this.objects.get(id), properties);
    }

    remove(id) {
        const object = this.objects.get(id);
        object.deleted = true;
        if (object.canonical_parent.clip === object) object.canonical_parent.clip = null;
        for (const list of ["tracks", "arrangement_clips"].filter((name) => name in object.canonical_parent)) {
            object.canonical_parent[list] = object.canonical_parent[list].filter((child) => child !== object);
        }
    }

    move(id, trackId, scene) {
        const clip = this.objects.get(id);
        clip.canonical_parent.clip = null;
        clip.canonical_parent = this.objects.get(trackId).clip_slots[scene];
        clip.canonical_parent.clip = clip;
    }

    slotId(trackId, scene) {
        return this.objects.get(trackId).clip_slots[scene].id;
    }

    clip(id) {
        const { canonical_parent, groove, ...clip } = this.objects.get(id);
        const notes = [...clip.notes].sort((a, b) => a.start_time - b.start_time || a.pitch - b.pitch);
        return { ...clip, notes, groove: groove?.id ?? null };
    }

    slots(trackId) {
        return this.objects.get(trackId).clip_slots.map((slot) => slot.clip && this.clip(slot.clip.id));
    }

    // The main lane first.
    lanes(trackId) {
        const track = this.objects.get(trackId);
        return [track, ...(track.take_lanes ?? [])].map((lane) => lane.arrangement_clips.map(({ id }) => this.clip(id)));
    }

    tracks() {
        return Object.fromEntries(this.song.tracks.map((track) => [track.name, track.id]));
    }

    selection() {
        return [this.view.detail_clip?.id, this.view.highlighted_clip_slot?.clip?.id];
    }
}

module.exports = { LiveSet, NOTE_DEFAULTS };
