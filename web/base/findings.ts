/** Something that the checker saw a kernel do. There is one for each kind and place. */
export interface Finding {
  /** 'untracked' says that a launch was too large to look for races in all of it. */
  readonly kind: 'race' | 'out-of-range' | 'overflow' | 'untracked';
  readonly message: string;
  readonly kernel: string;
  /** The helper whose text the line is in, if it is not the kernel's own. */
  readonly helper?: string;
  /** As in a GridloomError. A place in the library has none. */
  readonly line?: number;
  readonly column?: number;
  readonly frame?: string;
  /** The `g.id` of the first thread to do it, and for a race that of the other. */
  readonly threads: readonly number[];
  /** How often it happened. */
  readonly count: number;
}
