// The questions that a job has been asked, and has yet to answer.

/**
 * A question that waits for its answer. Its signal is made on demand, as that costs as much as a
 * call.
 */
export class OpenTicket {
  isAbandoned = false;
  #controller: AbortController | undefined;

  constructor(readonly number: number) {}

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.isAbandoned) this.#controller.abort();
    return this.#controller.signal;
  }

  abandon(): void {
    this.isAbandoned = true;
    this.#controller?.abort();
  }
}

/**
 * A job's open questions, by ticket. The first has its own field, since most are alone and V8
 * rebuilds a `Map` each time that it is emptied.
 */
export class OpenTickets {
  #first: OpenTicket | undefined;
  readonly #others = new Map<number, OpenTicket>();

  get isEmpty(): boolean {
    return !this.#first && this.#others.size === 0;
  }

  add(ticket: number): OpenTicket {
    const open = new OpenTicket(ticket);
    if (this.#first) this.#others.set(ticket, open);
    else this.#first = open;
    return open;
  }

  take(ticket: number): OpenTicket | undefined {
    const open = this.#first?.number === ticket ? this.#first : this.#others.get(ticket);
    if (open === this.#first) this.#first = undefined;
    else this.#others.delete(ticket);
    return open;
  }

  abandonAll(): void {
    if (this.#first) this.take(this.#first.number)?.abandon();
    for (const ticket of this.#others.keys()) this.take(ticket)?.abandon();
  }
}
