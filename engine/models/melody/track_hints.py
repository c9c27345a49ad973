"""What a track's name, instrument and channel say of whether it has the tune."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache

import numpy as np

from stylebridge.engine.music.clip import Track


class Named(IntEnum):
    """In rising order of its claim to be the tune."""

    BASS = 0
    BACKING = 1
    NOTHING = 2
    SOLO = 3  # leads for a while, perhaps
    LEAD = 4
    TUNE = 5


def _words(whole: str, anywhere: str = "") -> re.Pattern[str]:
    """Some scripts put no spaces between words, so theirs count `anywhere`."""
    choices = [rf"\b({'|'.join(_plain(whole).split())})\b", *_plain(anywhere).split()]
    return re.compile("|".join(choices))


def _plain(text: str) -> str:
    """Without accents, and in half-width letters."""
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


_TUNE = _words(
    r"\w*melod(?!i(c|ca|on)\b|eon)\w* mel melo mldy meloldy tune topline top\sline cantus "
    r"(lead|ld|main)?(vocals?|vox|voice|voc) vocale? vocalist[ae]? vokal\w* vocaloid vo vcl?s "
    r"singer sing singing sung lyrics? words karaoke soprano? sopraan "
    r"gesang\w* singstimme chant chanteu(r|se) voix canto cantante voce voz zang sång laulu "
    r"wokal\w* śpiew zpěv ének dallam ezgi мелоди\w* вокал\w* голос μελωδία",
    "メロ ボーカル ヴォーカル 旋律 主唱 人声 人聲 歌 멜로디 보컬",
)
_LEAD = _words(r"(synth?)?lead(synth)? ld theme thema tema main", "リード")
_SOLO = _words(r"solo\w* hook right rh treble (violin[eo]?|violon|vln?)\s(1|i)")
_BASS = _words(
    r"\w*bass(line|es|e|o|i)? bas base bs bajo baixo sub 808 басы?",
    "ベース 贝斯 貝斯 베이스",
)
_BACKING = _words(
    r"back\w* bck\w* bk\w* bg\w* bvs? bvox harm(?!onica)\w* armonia choir chor coros? cori "
    r"choeurs? 2nd second (counter|contra|contre|contro|gegen|sub)\s?(melod|chant|cant)\w* counter "
    r"echo delay doubl\w* dbl ad\s?libs? acc accomp\w* acomp\w* begleit\w* comp chords? akkord\w* "
    r"accord[is]? acordes pads? arp arpegg?i\w* riff rhythm\w* fx sfx left lh аккомп\w* бэк",
    "コーラス ハモ 伴奏 和声 和聲 副旋律 対旋律 サブメロ 裏メロ 코러스 반주",
)
# Sequencers name a track after its patch, and these patches only sound like the words above.
_PATCH = _words(
    r"voice\s[oa]+hs? (synth?|solo|space)\s?(voice|vox) lead\s\d\s\w+ (bass|brass)\s(and\s)?lead "
    r"soprano?\s(sax|rec|block)\w* sax\w*\ssoprano?"
)
_GUITAR = _words(r"g(ui)?tr? guit\w* gitar\w* chitarra")
_DOUBLE_BASS = re.compile(r"(double|contra) bass")
_INNER_VOICES = ("alto", "alt", "tenor")
_NAME_LOGITS = {Named.BASS: -4.0, Named.BACKING: -3.0, Named.SOLO: 1.0}

# General MIDI programs, from 0. These are logits that are added to the part network's.
_PROGRAM_LOGITS = np.zeros(128)
_PROGRAM_LOGITS[[11, 21, 22, 23, 26, 40, 53, 54, 56, 57, 59, 85, 110, 111]] = 1.0
_PROGRAM_LOGITS[64:83] = 1.5  # reeds, pipes and plain synth leads
_PROGRAM_LOGITS[[28, 44, 45, 46, 48, 49, 50, 51, 67, 70]] = -1.0
_PROGRAM_LOGITS[88:104] = -1.0  # pads and effects
GUITAR_PROGRAMS = range(24, 32)
BASS_PROGRAMS = (*range(32, 40), 43)
_PROGRAM_LOGITS[[*BASS_PROGRAMS, 47, 55, *range(115, 128)]] = -4.0
_KARAOKE_CHANNEL = 3  # from 0: where General MIDI song files keep the sung line
_KARAOKE_PARTS = 6


@lru_cache(256)
def read_name(name: str) -> Named:
    """
    >>> [read_name(name).name for name in ("LeadVox_2", "Mélodie", "Backing Vocals", "Voice Oohs")]
    ['TUNE', 'TUNE', 'BACKING', 'NOTHING']
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", _plain(name[:200]))
    text = " ".join(re.findall(r"[^\W_]+", spaced.casefold()))
    text = _PATCH.sub("", _DOUBLE_BASS.sub("bass", text))
    if _BACKING.search(text) or text in _INNER_VOICES:
        return Named.BACKING
    if _TUNE.search(text):
        return Named.TUNE
    if _BASS.search(text):
        return Named.BASS
    if _LEAD.search(text):
        return Named.SOLO if _GUITAR.search(text) else Named.LEAD  # a band's plays the fills
    return Named.SOLO if _SOLO.search(text) else Named.NOTHING


def is_bass(track: Track) -> bool:
    return read_name(track.name) is Named.BASS or track.program in BASS_PROGRAMS


def hint(track: Track, parts: int) -> float:
    """How far to favour a track, among this many, as a logit."""
    logit = _NAME_LOGITS.get(read_name(track.name), 0.0)
    if track.program is not None:
        logit += _PROGRAM_LOGITS[track.program]
    return logit + (track.channel == _KARAOKE_CHANNEL and parts >= _KARAOKE_PARTS)
