// Needs PQSTAT_UF2: an image built with `--select 'ML-KEM-512*' --count 2` and no seed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Pico } from "./pico.js";

const END_MARKER = "# === benchmarks complete ===\n";
const LINE_FEED = 10;

function pluggedIn(): Pico {
  const path = process.env.PQSTAT_UF2;
  assert.ok(path, "set PQSTAT_UF2");
  const pico = new Pico(new Uint8Array(readFileSync(path)));
  pico.runUntil(() => pico.enumerated);
  pico.runFor(1);
  return pico;
}

function assertWhole(log: string): void {
  assert.match(log, /^# pqstat-firmware 1\n/);
  assert.match(log, /^# seed_source: ring oscillator$/m);
  const rows = log.match(/^ML-KEM,(keygen|encaps|decaps),512,\d+,[12],,,,,,\d+$/gm);
  assert.equal(rows?.length, 6);
  assert.ok(log.endsWith(`# CORRECTNESS: ML-KEM-512 shared secrets OK\n${END_MARKER}`));
}

test("waits for the USB port to open, then prints one whole log", () => {
  const pico = pluggedIn();
  pico.runFor(400);
  assert.equal(pico.usbText + pico.uartText, "");
  pico.setPortOpen(true);
  pico.sendOverUsb(LINE_FEED);
  pico.runUntil(() => pico.usbText.endsWith(END_MARKER));
  pico.runFor(400);
  assertWhole(pico.usbText);
  assert.equal(pico.uartText, "");
  assert.ok(pico.longestPacket <= 50, "erratum RP2040-E15");
});

test("starts afresh for a host that follows one that left", () => {
  const pico = pluggedIn();
  pico.setPortOpen(true);
  pico.runUntil(() => pico.usbText.includes("ML-KEM,keygen"));
  pico.setPortOpen(false);
  pico.runFor(100);
  pico.usbText = "";
  pico.setPortOpen(true);
  pico.runUntil(() => pico.usbText.endsWith(END_MARKER));
  assertWhole(pico.usbText);
});

test("carries on for a host that comes during the call in which another left", () => {
  const pico = pluggedIn();
  pico.setPortOpen(true);
  pico.runUntil(() => pico.usbText.includes("ML-KEM,keygen"));
  pico.runFor(8);
  pico.setPortOpen(false);
  pico.runFor(1);
  pico.usbText = "";
  pico.setPortOpen(true);
  pico.runUntil(() => pico.usbText.endsWith(END_MARKER));
  assert.match(pico.usbText, /^ML-KEM,keygen,512,\d+,2,/);
});

test("asks the boot ROM for its USB drive at 1200 baud, and at no other rate", () => {
  const pico = pluggedIn();
  pico.setBaud(115200);
  assert.equal(pico.romFunctionCalled(100), undefined);
  pico.setBaud(1200);
  assert.equal(pico.romFunctionCalled(100), "UB");
});

test("prints on the UART once a line ending arrives there", () => {
  const pico = pluggedIn();
  pico.uart.feedByte(0xff);
  pico.runFor(400);
  assert.equal(pico.uartText, "");
  pico.uart.feedByte(LINE_FEED);
  pico.runUntil(() => pico.uartText.endsWith(END_MARKER));
  assertWhole(pico.uartText);
  assert.equal(pico.usbText, "");
});
