/** Quiet sounds, made by the page itself. */

import { session } from "./session.js";

const VOLUME = 0.07;

/**
 * Each sound is notes that follow one another: pitches in semitones above middle C, the seconds
 * between them, and the seconds for which each rings.
 * @satisfies {Record<string, {pitches: number[], gap: number, ring: number}>}
 */
const SOUNDS = {
  card: { pitches: [-7], gap: 0, ring: 0.05 },
  bid: { pitches: [7], gap: 0, ring: 0.08 },
  trick: { pitches: [0, 7], gap: 0.06, ring: 0.12 },
  turn: { pitches: [12, 16], gap: 0.09, ring: 0.25 },
  made: { pitches: [4, 7], gap: 0.1, ring: 0.3 },
  nil: { pitches: [12, 16, 19, 24, 28], gap: 0.07, ring: 0.6 },
  set: { pitches: [0, 0, 7], gap: 0.11, ring: 0.25 },
  setback: { pitches: [-2, -5], gap: 0.18, ring: 0.4 },
  won: { pitches: [0, 4, 7, 12, 7, 12, 16], gap: 0.13, ring: 0.7 },
  lost: { pitches: [3, 0, -5], gap: 0.24, ring: 0.6 },
};

/** @type {AudioContext | null} */
let audio = null;

/** A browser lets a page make sound only from within a tap or a key press. */
export function allowSound() {
  if (session.display.sound !== "on") return;
  audio ??= new AudioContext();
  // A computer with no sound device refuses, and the table is then silent.
  if (audio.state !== "running") audio.resume().catch(() => null);
}

/** @param {keyof typeof SOUNDS} name */
export function play(name) {
  if (session.display.sound !== "on" || audio?.state !== "running") return;
  const { pitches, gap, ring } = SOUNDS[name];
  for (const [place, pitch] of pitches.entries()) {
    const start = audio.currentTime + place * gap;
    const frequency = 261.63 * 2 ** (pitch / 12);
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const envelope = new GainNode(audio, { gain: 0 });
    envelope.gain.setValueAtTime(0, start);
    envelope.gain.linearRampToValueAtTime(VOLUME, start + 0.005);
    envelope.gain.exponentialRampToValueAtTime(0.0001, start + ring);
    tone.connect(envelope).connect(audio.destination);
    tone.start(start);
    tone.stop(start + ring);
  }
}
