// A Pico in rp2040js, with a host on each of its two links.

import assert from "node:assert/strict";
import {
  BasePeripheral,
  ConsoleLogger,
  createSetupPacket,
  DataDirection,
  LogLevel,
  SetupRecipient,
  SetupType,
  Simulator,
  USBCDC,
} from "rp2040js";
import { blockSize, decodeBlock, familyMap } from "uf2";

const FLASH_START = 0x10000000;
const VECTOR_TABLE = FLASH_START + 0x100;
const NANOS_PER_CYCLE = 8;
const SET_LINE_CODING = 0x20;
const SET_CONTROL_LINE_STATE = 0x22;
const ROM_LOOKUP_POINTER = 0x18;
const ROM_LOOKUP = 0x100;
const SYSINFO = 0x40000;

/** On earlier chips the HAL works round erratum RP2040-E5, by line states that rp2040js lacks. */
class RevisionB2 extends BasePeripheral {
  override readUint32(offset: number): number {
    return offset === 0 ? 0x20002927 : super.readUint32(offset);
  }
}

export class Pico {
  usbText = "";
  uartText = "";
  enumerated = false;
  longestPacket = 0;
  private readonly simulator = new Simulator();
  private readonly chip = this.simulator.rp2040;
  private readonly serial = new USBCDC(this.chip.usbCtrl);

  constructor(uf2: Uint8Array) {
    this.chip.logger = new ConsoleLogger(LogLevel.Error, true);
    this.chip.peripherals[SYSINFO] = new RevisionB2(this.chip, "SYSINFO");
    this.flash(uf2);
    // rp2040js raises DTR here, but on the device and not the interface, so the port stays shut.
    this.serial.onDeviceConnected = (): void => {
      this.enumerated = true;
    };
    this.serial.onSerialData = (bytes: Uint8Array): void => {
      this.usbText += String.fromCharCode(...bytes);
      this.longestPacket = Math.max(this.longestPacket, bytes.length);
    };
    this.uart.onByte = (byte: number): void => {
      this.uartText += String.fromCharCode(byte);
    };
    // There is no boot ROM to do this.
    this.chip.core.VTOR = VECTOR_TABLE;
    this.chip.core.SP = this.chip.readUint32(VECTOR_TABLE);
    this.chip.core.PC = this.chip.readUint32(VECTOR_TABLE + 4) & ~1;
  }

  get uart(): Simulator["rp2040"]["uart"][number] {
    const [first] = this.chip.uart;
    assert.ok(first);
    return first;
  }

  /** What a host does when a program opens or closes the port. */
  setPortOpen(open: boolean): void {
    this.request(SET_CONTROL_LINE_STATE, Number(open), 0);
  }

  setBaud(rate: number): void {
    const coding = Uint8Array.of(rate, rate >> 8, rate >> 16, 0, 0, 0, 8);
    this.request(SET_LINE_CODING, 0, coding.length);
    this.runFor(1);
    this.chip.usbCtrl.endpointReadDone(0, coding);
  }

  /** Runs until the firmware looks up a function of the boot ROM, and gives its two letters. */
  romFunctionCalled(milliseconds: number): string | undefined {
    const { clock } = this.simulator;
    const { core } = this.chip;
    this.chip.bootrom[ROM_LOOKUP_POINTER / 4] = ROM_LOOKUP | 1;
    const end = clock.nanos + milliseconds * 1e6;
    while (clock.nanos < end && core.PC !== ROM_LOOKUP) {
      clock.tick(core.executeInstruction() * NANOS_PER_CYCLE);
    }
    const code = core.registers[1] ?? 0;
    return core.PC === ROM_LOOKUP ? String.fromCharCode(code & 0xff, code >> 8) : undefined;
  }

  sendOverUsb(byte: number): void {
    this.serial.sendSerialByte(byte);
  }

  runFor(milliseconds: number): void {
    const { clock } = this.simulator;
    const end = clock.nanos + milliseconds * 1e6;
    while (clock.nanos < end) {
      clock.tick(this.chip.core.executeInstruction() * NANOS_PER_CYCLE);
    }
  }

  runUntil(reached: () => boolean): void {
    for (let milliseconds = 0; !reached(); milliseconds++) {
      assert.ok(milliseconds < 3000, `stuck after:\n${this.usbText}${this.uartText}`);
      this.runFor(1);
    }
  }

  private request(bRequest: number, wValue: number, wLength: number): void {
    this.chip.usbCtrl.sendSetupPacket(
      createSetupPacket({
        dataDirection: DataDirection.HostToDevice,
        type: SetupType.Class,
        recipient: SetupRecipient.Interface,
        bRequest,
        wValue,
        wIndex: 0,
        wLength,
      }),
    );
  }

  /** Holds the file to what the boot ROM demands of it. */
  private flash(uf2: Uint8Array): void {
    const total = uf2.length / blockSize;
    for (let index = 0; index < total; index++) {
      const block = decodeBlock(uf2.slice(index * blockSize, (index + 1) * blockSize));
      assert.match(familyMap.get(block.boardFamily) ?? "", /RP2040/);
      assert.deepEqual(
        [block.blockNumber, block.totalBlocks, block.payload.length, block.flashAddress % 256],
        [index, total, 256, 0],
      );
      this.chip.flash.set(block.payload, block.flashAddress - FLASH_START);
    }
  }
}
