// The log, which follows the cursor. It may have 500,000 lines, so it draws those near the cursor, and more as the reader scrolls.

const LOG_BATCH = 40;

class Log {
  #list = byId("log");
  /** @type {Line[]} */
  #lines = [];
  /** The index of the first line that is drawn. */
  #first = 0;
  /** How many lines are past. */
  #past = -1;

  constructor() {
    this.#list.addEventListener("scroll", () => this.#drawMore());
  }

  /** @param {Line[]} lines */
  show(lines) {
    [this.#lines, this.#first, this.#past] = [lines, 0, -1];
    this.#list.replaceChildren();
  }

  /** @param {number} time */
  follow(time) {
    const [list, past] = [this.#list, countUpTo(this.#lines, time)];
    if (past === this.#past) return;
    this.#past = past;
    if (past < this.#first || past >= this.#first + list.children.length) {
      this.#first = Math.max(past - LOG_BATCH / 2, 0);
      list.replaceChildren(...this.#draw(this.#first, this.#first + LOG_BATCH));
    }
    const items = /** @type {HTMLElement[]} */ ([...list.children]);
    for (const [i, item] of items.entries()) item.classList.toggle("ahead", this.#first + i >= past);
    const edge = items[past - this.#first]?.offsetTop ?? list.scrollHeight;
    const inView = edge >= list.scrollTop && edge <= list.scrollTop + list.clientHeight;
    if (!inView || !list.matches(":hover")) list.scrollTop = edge - list.clientHeight * 0.75;
  }

  #drawMore() {
    const list = this.#list;
    const { scrollTop, scrollHeight, clientHeight } = list;
    if (scrollTop < clientHeight / 4 && this.#first > 0) {
      const end = this.#first;
      this.#first = Math.max(end - LOG_BATCH, 0);
      list.prepend(...this.#draw(this.#first, end));
      list.scrollTop = scrollTop + list.scrollHeight - scrollHeight;
    } else if (scrollHeight - scrollTop < clientHeight * 1.25) {
      const start = this.#first + list.children.length;
      list.append(...this.#draw(start, start + LOG_BATCH));
    }
  }

  /** @param {number} start @param {number} end */
  #draw(start, end) {
    return this.#lines.slice(start, end).map(({ at, node, text }, i) =>
      html("li", { "data-at": at, class: start + i < this.#past ? "" : "ahead" }, html("time", {}, formatTime(at)), " ", html("b", {}, node), " ", text));
  }
}
