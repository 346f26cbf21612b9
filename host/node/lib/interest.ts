// The questions that a job has been asked, and has yet to answer.

/**
 * A question that waits for its answer. Its signal is made on demand, as that costs as much as a
 * call.
 */
export class Interest {
  isLost = false;
  #controller: AbortController | undefined;

  constructor(readonly ticket: number) {}

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.isLost) this.#controller.abort();
    return this.#controller.signal;
  }

  lose(): void {
    this.isLost = true;
    this.#controller?.abort();
  }
}

/**
 * A job's open questions, by ticket. The first has its own field, since most are alone and V8
 * rebuilds a `Map` each time that it is emptied.
 */
export class Interests {
  #first: Interest | undefined;
  readonly #others = new Map<number, Interest>();

  get isEmpty(): boolean {
    return !this.#first && this.#others.size === 0;
  }

  add(ticket: number): Interest {
    const interest = new Interest(ticket);
    if (this.#first) this.#others.set(ticket, interest);
    else this.#first = interest;
    return interest;
  }

  take(ticket: number): Interest | undefined {
    const interest = this.#first?.ticket === ticket ? this.#first : this.#others.get(ticket);
    if (interest === this.#first) this.#first = undefined;
    else this.#others.delete(ticket);
    return interest;
  }

  loseAll(): void {
    if (this.#first) this.take(this.#first.ticket)?.lose();
    for (const ticket of this.#others.keys()) this.take(ticket)?.lose();
  }
}
