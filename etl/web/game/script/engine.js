// The WebAssembly engine: its commands, and its one record, read by the layout that the build gives.

const NONE = -1;

const SCALARS = {
  b1: "Uint8", i1: "Int8", u1: "Uint8", i2: "Int16", u2: "Uint16", i4: "Int32", u4: "Uint32",
  i8: "BigInt64", f4: "Float32", f8: "Float64",
};
const WASM_PAGE = 1 << 16;
const STACK_BYTES = 1 << 20;

const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

class Engine {
  /** `build` is what `etl.web.game.build.describe_engine` returns. */
  static async load(build) {
    const stream = new Blob([fromBase64(build.wasm)]).stream().pipeThrough(new DecompressionStream("gzip"));
    const code = await new Response(stream).arrayBuffer();
    // Memory holds the module's constants, the stack, the kernel's result, and then the record.
    const stackTop = Math.ceil(code.byteLength / WASM_PAGE) * WASM_PAGE + STACK_BYTES;
    const pages = Math.ceil((stackTop + build.layout.bytes) / WASM_PAGE) + 1;
    const env = {
      __linear_memory: new WebAssembly.Memory({ initial: pages }),
      __stack_pointer: new WebAssembly.Global({ value: "i32", mutable: true }, stackTop),
    };
    const { instance } = await WebAssembly.instantiate(code, { env });
    return new Engine(build, instance.exports.run, env.__linear_memory.buffer, stackTop);
  }

  constructor(build, run, buffer, resultAt) {
    Object.assign(this, { build, run, resultAt, recordAt: resultAt + 64, view: new DataView(buffer) });
  }

  call(command, first = 0, second = 0) {
    const numbers = [this.build.commands.indexOf(command), first, second].map(BigInt);
    if (this.run(this.resultAt, this.resultAt + 16, this.recordAt, ...numbers) !== 0) {
      throw new Error(`The engine refuses ${command} ${first}.`);
    }
    return this.read("i8", this.resultAt);
  }

  /** A copy of the field at a path such as "match.state.hands.0". */
  get(path) {
    return this.read(...this.locate(path));
  }

  /** The memory of a record or an array, to read or to write. */
  bytes(path) {
    const [type, at] = this.locate(path);
    return new Uint8Array(this.view.buffer, at, type.bytes);
  }

  locate(path) {
    let [type, at] = [this.build.layout, this.recordAt];
    for (const name of path.split(".")) {
      const [offset, inner] = type.item ? [(name * type.bytes) / type.length, type.item] : type.fields[name];
      [type, at] = [inner, at + offset];
    }
    return [type, at];
  }

  /** A record of nothing but a count and an array becomes a list of that length. */
  read(type, at, length = type.length) {
    if (typeof type === "string") {
      const value = Number(this.view[`get${SCALARS[type]}`](at, true));
      return type === "b1" ? value !== 0 : value;
    }
    if (type.item) {
      return Array.from({ length }, (_, index) => this.read(type.item, at + (index * type.bytes) / type.length));
    }
    const { count, ...others } = type.fields;
    const record = {};
    for (const [name, [offset, inner]] of Object.entries(others)) {
      const isCounted = count && inner.item;
      record[name] = this.read(inner, at + offset, isCounted ? this.read(count[1], at + count[0]) : inner.length);
    }
    const values = Object.values(record);
    return count && values.length === 1 ? values[0] : record;
  }
}
