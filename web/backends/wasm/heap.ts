// The memory that compiled kernels work in, and which parts of it are free.
const PAGE_BYTES = 65_536;
const MAX_PAGES = 65_536;
/** Parts never share a cache line. */
const ALIGNMENT = 64;
/** Kernels need so much before the first part and after the last. See src/targets/wasm/wasm.cpp. */
const MARGIN = 65_536;

interface Gap {
  start: number;
  end: number;
}

export class Heap {
  readonly memory: WebAssembly.Memory;
  /** In order. The last reaches to the end of what can be addressed. */
  readonly #gaps: Gap[] = [{ start: MARGIN, end: MAX_PAGES * PAGE_BYTES - MARGIN }];
  readonly #sizes = new Map<number, number>();
  /** From here on, nothing was ever written. */
  #untouched = 0;
  bytes: Uint8Array;
  words: Uint32Array;

  constructor(shared: boolean) {
    this.memory = new WebAssembly.Memory({ initial: 0, maximum: MAX_PAGES, shared });
    this.bytes = new Uint8Array(this.memory.buffer);
    this.words = new Uint32Array(this.memory.buffer);
  }

  /** Gives the address of so many zeros, or 0 if there is no room. */
  allocate(bytes: number): number {
    const size = ALIGNMENT * (Math.floor(bytes / ALIGNMENT) + 1);
    const index = this.#gaps.findIndex(({ start, end }) => end - start >= size);
    const gap = this.#gaps[index];
    if (!gap || !this.#reach(gap.start + size + MARGIN)) return 0;
    const { start } = gap;
    gap.start += size;
    if (gap.start === gap.end) this.#gaps.splice(index, 1);
    this.bytes.fill(0, start, Math.min(gap.start, this.#untouched));
    this.#untouched = Math.max(this.#untouched, gap.start);
    this.#sizes.set(start, size);
    return start;
  }

  free(start: number): void {
    const size = this.#sizes.get(start);
    if (!size) return;
    this.#sizes.delete(start);
    const gaps = this.#gaps;
    const gap = { start, end: start + size };
    let index = gaps.findLastIndex(({ end }) => end <= start) + 1;
    if (gaps[index]?.start === gap.end) gap.end = (gaps.splice(index, 1)[0] as Gap).end;
    if (gaps[index - 1]?.end === start) gap.start = (gaps.splice(--index, 1)[0] as Gap).start;
    gaps.splice(index, 0, gap);
  }

  #reach(end: number): boolean {
    const { length } = this.bytes;
    if (end <= length) return true;
    // Growing is slow, and pages that are never touched cost nothing.
    for (const wanted of [Math.max(end, 1.5 * length), end]) {
      try {
        this.memory.grow(Math.ceil((wanted - length) / PAGE_BYTES));
      } catch {
        continue;
      }
      this.bytes = new Uint8Array(this.memory.buffer);
      this.words = new Uint32Array(this.memory.buffer);
      return true;
    }
    return false;
  }
}
