// As much of DSH as the receipts and proof rows use.

export class Host {
  tools = { registered: new Map(), register: (tool) => this.tools.registered.set(tool.name, tool) };
  sessions = [];
  listeners = new Map();
  #disposers = [];

  constructor(profileDir) {
    this.profileDir = profileDir;
  }

  get(name) {
    return { profileContext: { dir: this.profileDir }, sessions: { list: () => this.sessions } }[name];
  }

  on(name, listener) {
    this.listeners.set(name, listener);
  }

  effect(start) {
    this.#disposers.push(start());
  }

  emit(name, ...args) {
    return this.listeners.get(name)?.(...args);
  }

  /** A session that is not announced yet. */
  session(id) {
    const log = [];
    let turn = 0;
    const append = (type, data) => {
      const event = { type, seq: log.length, time: 1790000000000 + log.length, data };
      log.push(event);
      this.emit('session/event', session, event);
    };
    const endTurn = (kind = 'completed') => append('turn/end', { turn: ++turn, reason: { kind } });
    const session = { id, header: { version: 4 }, snapshotEvents: () => [...log], append, endTurn };
    return session;
  }

  async dispose() {
    await Promise.all(this.#disposers.splice(0).map((dispose) => dispose()));
  }
}
