/** "Ask about a hand": a position from a real table, and the coach's advice on it. */

/** @import { Child } from "./dom.js" */
/** @import { Page, RulesChoice } from "./types.js" */
import { CardField, SUIT_NAMES } from "./card-field.js";
import { request } from "./connection.js";
import {
  blocks,
  CLOSE,
  confirmed,
  Dialog,
  showingRefusal,
  withFiguresFolded,
  withProgress,
} from "./dialogs.js";
import { button, html } from "./dom.js";
import { showUpload } from "./upload.js";

const SEATS = ["West", "North", "East", "you"];
/** @type {Record<string, string>} */
const SEAT_LABELS = {
  West: "West, on your left",
  North: "North, your partner",
  East: "East, on your right",
  you: "You",
};
const NUMBERS = Array.from({ length: 14 }, (_, number) => String(number));
const DRAFT = "question"; // in sessionStorage, so that a lost connection loses no tap

/** @param {string} name @param {string} label @param {string[][]} choices values and their labels */
function list(name, label, choices) {
  const options = choices.map(([value, words = value]) => html("option", { value }, words));
  return html("label", {}, label, html("select", { name }, ...options));
}

/** @param {string} name @param {string} label */
function number(name, label, placeholder = "0") {
  return html("label", {}, label, html("input", { name, type: "number", placeholder }));
}

/** @param {Child[]} fields */
const inPairs = (...fields) => html("div", { class: "pairs" }, ...fields);

/** One step is open at a time. @param {string} title @param {Child[]} content */
function step(title, ...content) {
  return html("details", { name: "step" }, html("summary", {}, title), ...content);
}

/** @param {string} name @param {string} label @param {string} [shown] in place of the label */
function tick(name, label, shown = label) {
  const box = html("input", { name, type: "checkbox", "aria-label": label });
  return html("label", { class: "row" }, box, shown);
}

function voidTicks() {
  const row = (/** @type {string} */ seat) =>
    html(
      "div",
      { class: "row voids" },
      html("span", { class: "grow" }, seat),
      ...Object.values(SUIT_NAMES).map((suit, place) =>
        tick(`void ${seat} ${suit}`, `${seat} is out of ${suit}`, `${"♠♥♦♣"[place]}\ufe0e`),
      ),
    );
  return SEATS.slice(0, 3).map(row);
}

class QuestionForm {
  cards = {
    hand: new CardField("hand", "The cards that you hold"),
    played: new CardField("played", ""),
    gone: new CardField("gone", "Any cards that you know are gone"),
    passed: new CardField("passed", "The cards that you passed"),
    received: new CardField("received", "The cards that you received"),
  };
  rules = html("select", { name: "rules" });
  /** @type {RulesChoice[]} */ choices = [];

  /** @param {RulesChoice[]} choices */
  constructor(choices) {
    const { hand, played, gone, passed, received } = this.cards;
    const bids = [["", "No bid yet"], ["nil", "Nil"], ...NUMBERS.slice(1).map((n) => [n])];
    const won = NUMBERS.slice(0, 13).map((n) => [n]);
    const spades = [
      ["", "I am not sure"],
      ["broken", "Yes"],
      ["unbroken", "No"],
    ];
    this.exchange = step("Cards passed", passed.element, received.element);
    this.late = html(
      "div",
      { class: "late" },
      html("h3", {}, "Tricks won so far"),
      inPairs(...SEATS.map((seat) => list(`won ${seat}`, SEAT_LABELS[seat], won))),
    );
    this.memory = step(
      "Anything else you remember",
      list("spades", "Are spades broken?", spades),
      html("p", { class: "note" }, "Who is out of a suit?"),
      ...voidTicks(),
      gone.element,
    );
    this.element = html(
      "form",
      { class: "question", submit: (event) => event.preventDefault() },
      html("label", {}, "Rules", this.rules),
      step("Your cards", hand.element, tick("unseen", "I have not looked: blind nil?")),
      step(
        "The bids",
        inPairs(
          ...SEATS.map((seat) =>
            list(`bid ${seat}`, SEAT_LABELS[seat], [...bids, ["blind nil", "Blind nil"]]),
          ),
        ),
      ),
      this.exchange,
      step("The play", tick("late", "I forget the earlier tricks"), this.late, played.element),
      this.memory,
      step(
        "The score before this hand",
        inPairs(
          number("ours", "Your side"),
          number("theirs", "Their side"),
          number("our bags", "Your bags", "last digit"),
          number("their bags", "Their bags", "last digit"),
        ),
      ),
    );
    for (const choice of choices) this.addRules(choice);
    this.restore();
    this.element.addEventListener("input", () => this.update());
    this.start();
  }

  start() {
    /** @type {HTMLDetailsElement} */ (this.element.querySelector("details")).open = true;
    this.update();
  }

  /** @param {RulesChoice} choice */
  addRules(choice) {
    if (this.choices.some(({ value }) => value === choice.value)) return;
    this.choices.push(choice);
    this.rules.append(html("option", { value: choice.value }, choice.label));
  }

  get values() {
    return /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(this.element)));
  }

  restore() {
    const { rules, values = {} } = JSON.parse(sessionStorage.getItem(DRAFT) ?? "{}");
    if (rules) this.addRules(rules);
    for (const [name, value] of Object.entries(values)) {
      const field = /** @type {HTMLInputElement} */ (this.element.elements.namedItem(name));
      if (field.type === "checkbox") field.checked = true;
      else field.value = value;
    }
  }

  update() {
    const [rules, { values }] = [this.choices[this.rules.selectedIndex], this];
    sessionStorage.setItem(DRAFT, JSON.stringify({ rules, values }));
    this.exchange.hidden = !rules.has_exchange;
    this.late.hidden = this.memory.hidden = !values.late;
    const { played } = this.cards;
    played.label.textContent = values.late
      ? "This trick so far, in order"
      : "Every card so far, in order, up to your turn";
    for (const field of Object.values(this.cards)) {
      field.leftOut = rules.left_out;
      field.draw();
    }
  }

  /** The rules stay, since the next hand is probably from the same table. */
  clear() {
    const { value } = this.rules;
    this.element.reset();
    this.rules.value = value;
    this.start();
  }

  /** The form as the server takes it. What is hidden is left out. */
  get question() {
    const { values } = this;
    const bySeat = (/** @type {string} */ kind) =>
      SEATS.filter((seat) => values[`${kind} ${seat}`])
        .map((seat) => `${seat} ${values[`${kind} ${seat}`]}`)
        .join(", ");
    const { ours, theirs, "our bags": ourBags, "their bags": theirBags } = values;
    const voids = Object.keys(values).filter((name) => name.startsWith("void "));
    const ifLate = (/** @type {string} */ text) => (values.late ? text : "");
    const ifExchange = (/** @type {string} */ text) => (this.exchange.hidden ? "" : text);
    return {
      hand: values.unseen ? "unseen" : values.hand,
      bids: bySeat("bid"),
      played: values.played,
      score: ours || theirs ? `${ours || 0}, ${theirs || 0}` : "",
      bags: [ourBags && `us ${ourBags}`, theirBags && `them ${theirBags}`].join(" "),
      rules: values.rules,
      passed: ifExchange(values.passed),
      received: ifExchange(values.received),
      tricks: ifLate(bySeat("won")),
      gone: ifLate(values.gone),
      voids: ifLate(voids.map((name) => name.replace("void ", "")).join(", ")),
      spades: ifLate(values.spades),
    };
  }
}

/** @param {QuestionForm} form */
async function ask(form) {
  /** @type {{page: Page, allowing: RulesChoice | null} | null} */
  const answer = await withProgress("Asking", () => request("ask", { question: form.question }));
  if (!answer) return;
  const { page, allowing } = answer;
  if (!allowing) return new Dialog(page.title, withFiguresFolded(page), CLOSE).closed;
  const actions = [
    { label: "We play that way", key: "y" },
    { label: "Go back", key: "Enter" },
  ];
  if ((await new Dialog(page.title, blocks(page), actions).closed) !== "y") return;
  form.addRules(allowing);
  form.rules.value = allowing.value;
  form.update();
  return ask(form);
}

export async function showAsk() {
  const form = new QuestionForm(await request("rules_to_ask_under"));
  const clear = async () => {
    if (await confirmed("Start again?", "The cards and bids are cleared.", "Clear")) form.clear();
  };
  const whole = button("Or review a whole game", showUpload, { class: "wide" });
  const dialog = new Dialog(
    "Ask about a hand",
    [form.element, whole],
    [
      { label: "Clear", key: "", run: clear },
      { label: "Ask the coach", key: "Enter", run: () => showingRefusal(() => ask(form)) },
    ],
  );
  await dialog.closed;
}
