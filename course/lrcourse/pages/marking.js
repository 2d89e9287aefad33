"use strict";
// The marking page. An answer's `mark` is what was decided, and `draft` is the one being made.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const answers = data.questions.flatMap((q) => q.answers.map((a) => Object.assign(a, { question: q })));
const COMMENT_KEYS = "qwertyuiop";
const undoable = [];
let current, draft;

const same = (a, b) => Object.keys(a).every((key) => a[key] === b[key]);
const hasScore = (answer, mark) => !mark.doubt && (mark.score ?? answer.automatic) !== null;
const isLeft = (answer) => !hasScore(answer, answer.mark);
const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const rounded = (number) => Number(number.toFixed(4));

function say(id, text) {
  $(id).textContent = text;
  $(id).hidden = !text;
}

// Saving: to the server, or on an assistant's page to the browser's storage.

const unsent = [];
let sending = false;
let notInAFile = false;
let storageFailed = false;
const storageKey = (answer) => `lrcourse ${Object.entries(answer.versions)[0]}`;
const markerKey = `lrcourse ${data.assignment} ${data.share}`;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    storageFailed = true;
    say("problem", "This browser does not keep your marks. Press D to save them before you close the page.");
  }
}

function store(answer, mark) {
  const change = { versions: answer.versions, was: answer.mark, now: mark };
  answer.mark = mark;
  notInAFile = true;
  if (change.was.score !== mark.score) answer.marker = "";
  if (data.share) {
    withStorage((storage) => storage.setItem(storageKey(answer), JSON.stringify(mark)));
  } else {
    unsent.push({ answer, change });
    send();
  }
}

async function send() {
  if (sending || !unsent.length) return;
  sending = true;
  const body = JSON.stringify(unsent.map((each) => each.change));
  let delay = 0;
  try {
    // A browser finishes a small `keepalive` request even if the tab is closed.
    const reply = await fetch("marks", { method: "POST", body, keepalive: body.length < 15000 });
    if (!reply.ok) throw new Error(await reply.text());
    if (!$("download").hidden) say("problem", "");
    $("download").hidden = true;
    for (const refusal of await reply.json()) {
      const { answer, change } = unsent.shift();
      if (refusal) refuse(answer, change, refusal);
    }
  } catch (error) {
    const cause = error instanceof TypeError ? "lrcourse mark has stopped." : error.message;
    say("problem", `Not saved: ${cause} Press D to put the unsaved marks in a file, and read it with ` +
      `lrcourse mark ${data.assignment} --import FILE.`);
    $("download").hidden = false;
    delay = 2000;
  }
  showCounts();
  if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
  sending = false;
  send();
}

function refuse(answer, change, refusal) {
  if (!answer.refused) answer.mark = change.was;
  answer.refused = true;
  say("problem", `Your mark for answer ${answer.question.answers.indexOf(answer) + 1} of ` +
    `${answer.question.name} was not saved: ${refusal}. Reload the page.`);
  if (answer === current) go(answer);
}

function download() {
  if ($("download").hidden || !commit()) return;
  const marked = data.share ? answers : [...new Set(unsent.map((each) => each.answer))];
  const marks = marked.map((answer) => ({ versions: answer.versions, now: answer.mark }));
  const marker = data.share ? $("marker").value.trim() || data.share : "instructor";
  const file = JSON.stringify({ format: data.format, assignment: data.assignment, marker, marks });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
  link.download = `${data.assignment} ${marker}.json`.replaceAll(" ", "-");
  link.click();
  notInAFile = false;
}

// Showing.

function choice(key, action, html, text) {
  const button = document.createElement("button");
  button.innerHTML = `${key ? `<kbd>${key.toUpperCase()}</kbd>` : ""}${html}`;
  button.append(text ?? "");
  button.onclick = () => act(action);
  return button;
}

function showQuestion(question) {
  $("question").selectedIndex = data.questions.indexOf(question);
  for (const part of ["asked", "notes", "model"]) $(part).innerHTML = question[part];
  $("model-title").hidden = !question.model;
  $("out-of").textContent = question.outOf;
  $("how").textContent = question.points.length ? "Rubric" : "Press a digit, or S for any other score";
  $("points").replaceChildren(...question.points.map((point, place) =>
    choice(`${place + 1}`, () => digit(place + 1), `<div>${point.html}</div><b>+${point.worth}</b>`)));
}

function go(answer) {
  const { question } = answer;
  if (question !== current?.question) showQuestion(question);
  current = answer;
  draft = { ...answer.mark };
  const copies = Object.keys(answer.versions).length;
  const others = answer.identical - copies;
  const notes = [...answer.causes];
  if (copies > 1) notes.push(`${copies} students gave this same answer. Your mark goes to all of them.`);
  if (others) notes.push(`The same answer was also given by ${others} more, marked separately.`);
  say("causes", notes.join("\n"));
  $("place").textContent = `Answer ${question.answers.indexOf(answer) + 1} of ${question.answers.length}`;
  $("names").textContent = answer.names.slice(0, 20).join(", ") + (copies > 20 ? ", …" : "");
  $("answer").innerHTML = answer.html;
  $("answer").scrollTop = 0;
  $("answer").focus({ preventScroll: true });
  $("typed").textContent = answer.typed;
  $("source").hidden = !answer.typed;
  $("keep").hidden = !answer.mark.doubt || answer.mark.score === null;
  $("keep").lastChild.textContent = answer.mark.score;
  $("automatic").hidden = answer.automatic === null;
  $("automatic").lastChild.textContent = answer.automatic;
  $("comments").replaceChildren(...question.comments.map((line, place) =>
    choice(COMMENT_KEYS[place], () => toggleComment(line), "", line)));
  show();
}

function show() {
  const press = (parent, isOn) => [...parent.children].forEach((each, place) => (each.ariaPressed = isOn(place)));
  press($("points"), (place) => Boolean(draft.ticks & (1 << place)));
  press($("comments"), (place) => linesOf(draft.comment).includes(current.question.comments[place]));
  if (document.activeElement !== $("score")) $("score").value = draft.doubt ? "" : draft.score ?? "";
  if (document.activeElement !== $("comment")) $("comment").value = draft.comment;
  $("flagged").hidden = !draft.flagged;
  const marked = current.marker ? `Marked by ${current.marker}` : "Marked";
  $("state").textContent = !same(draft, current.mark) ? "Enter saves it" : isLeft(current) ? "Not marked" : marked;
  showCounts();
}

function showCounts() {
  const left = answers.filter(isLeft).length;
  const flagged = answers.filter((answer) => answer.mark.flagged).length;
  $("left").textContent = `${left} left${flagged ? `, ${flagged} flagged` : ""}`;
  $("progress").value = 1 - left / answers.length;
  data.questions.forEach((question, place) => {
    $("question").options[place].text = `${question.name} (${question.answers.filter(isLeft).length} left)`;
  });
  const safe = $("problem").hidden && same(draft, current.mark);
  const where = data.share ? "Kept in this browser" : "All saved";
  $("saved").textContent = unsent.length ? `${unsent.length} to save` : safe ? where : "";
}

// Marking.

function give(score, ticks = 0) {
  Object.assign(draft, { score, ticks, doubt: "" });
}

function digit(number) {
  const { points, outOf } = current.question;
  if (!number || !points.length) {
    if (number <= outOf) give(number);
    else say("message", `The most is ${outOf}.`);
  } else if (number <= points.length) {
    const ticks = draft.ticks ^ (1 << (number - 1));
    const score = points.reduce((sum, point, place) => sum + (ticks & (1 << place) ? point.worth : 0), 0);
    give(ticks ? Math.min(rounded(score), outOf) : null, ticks);
  }
}

function toggleComment(line) {
  const lines = linesOf(draft.comment);
  draft.comment = (lines.includes(line) ? lines.filter((each) => each !== line) : [...lines, line]).join("\n");
}

// Store the draft. It returns false if the marker must fix it first.
function commit() {
  if (same(draft, current.mark)) return true;
  const { outOf, comments } = current.question;
  if (draft.score !== current.mark.score && !(draft.score >= 0 && draft.score <= outOf)) {
    say("message", `The score must be a number from 0 to ${outOf}.`);
    return false;
  }
  comments.push(...new Set(linesOf(draft.comment).filter((line) => !comments.includes(line))));
  undoable.push([current, current.mark]);
  store(current, { ...draft });
  return true;
}

function next(wanted, step = 1) {
  const start = answers.indexOf(current);
  for (let distance = 1; distance <= answers.length; distance++) {
    const answer = answers.at((start + step * distance) % answers.length);
    if (wanted(answer)) return answer;
  }
}

function saveAndGoOn() {
  if (!hasScore(current, draft) && !draft.flagged) {
    return say("message", "Give a score first: 0 is no marks. To come back later, press F or →.");
  }
  if (!commit()) return;
  const following = next((answer) => isLeft(answer) && !answer.mark.flagged);
  go(following ?? current);
  if (following) return;
  const flagged = answers.some((answer) => answer.mark.flagged);
  say("message", (flagged ? "The rest are done. Press J for the flagged answers. " : "Everything is marked. ") +
    (data.share ? "Press D to save your marks, and send that file to the instructor." : ""));
}

function undo() {
  if (!same(draft, current.mark)) return go(current);
  if (!undoable.length) return say("message", "There is nothing to undo.");
  const [answer, mark] = undoable.pop();
  store(answer, mark);
  go(answer);
}

const move = (wanted, step) => commit() && go(next(wanted, step) ?? current);
const ACTIONS = {
  enter: saveAndGoOn,
  arrowright: () => move(() => true),
  arrowleft: () => move(() => true, -1),
  j: () => move((answer) => answer.mark.flagged),
  z: undo,
  a: () => give(current.question.outOf, (1 << current.question.points.length) - 1),
  k: () => $("keep").hidden || give(current.mark.score, current.mark.ticks),
  m: () => $("automatic").hidden || give(null),
  f: () => (draft.flagged = !draft.flagged),
  n: () => ($("names").hidden = !$("names").hidden),
  c: () => $("comment").focus(),
  s: () => ($("score").focus(), $("score").select()),
  d: download,
};

function actionFor(key) {
  if (/^\d$/.test(key)) return () => digit(Number(key));
  const line = key.length === 1 && current.question.comments[COMMENT_KEYS.indexOf(key)];
  return line ? () => toggleComment(line) : ACTIONS[key];
}

function act(action) {
  say("message", "");
  $("answer").focus({ preventScroll: true });
  action();
  show();
}

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase();
  let action = actionFor(key);
  if (event.target.matches("input, textarea, select")) {
    if (key !== "escape" && (key !== "enter" || event.shiftKey)) return;
    // In the name's box and the list of questions, Enter only leaves the box.
    if (key === "escape" || !event.target.matches("#score, #comment")) action = () => {};
  } else if (key === "enter" && event.target.matches("button:focus-visible, summary:focus-visible")) {
    return;
  }
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("arrow")) act(action);
};
for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = () => act(actionFor(button.dataset.key));
}
$("comment").oninput = () => {
  draft.comment = $("comment").value.trim();
  show();
};
$("score").oninput = () => {
  const text = $("score").value.trim().replace(",", ".");
  give(text ? Number(text) : null);
  show();
};
$("question").onchange = () => {
  const chosen = data.questions[$("question").selectedIndex].answers;
  $("question").selectedIndex = data.questions.indexOf(current.question);
  act(() => commit() && go(chosen.find(isLeft) ?? chosen[0]));
};
window.onbeforeunload = (event) => {
  const atRisk = notInAFile && (storageFailed || unsent.length);
  if (atRisk || !same(draft, current.mark)) event.preventDefault();
};

if (data.share) {
  $("download").hidden = false;
  $("marker").oninput = () => withStorage((storage) => storage.setItem(markerKey, $("marker").value));
  withStorage((storage) => {
    $("marker").value = storage.getItem(markerKey) ?? "";
    for (const answer of answers) answer.mark = JSON.parse(storage.getItem(storageKey(answer))) ?? answer.mark;
  });
}
for (const question of data.questions) {
  const uses = new Map();
  for (const line of question.answers.flatMap((answer) => linesOf(answer.mark.comment))) {
    uses.set(line, (uses.get(line) ?? 0) + 1);
  }
  question.comments = [...uses.keys()].sort((a, b) => uses.get(b) - uses.get(a));
  $("question").add(new Option());
}
go(answers.find((answer) => isLeft(answer) && !answer.mark.flagged) ?? answers.find(isLeft) ?? answers[0]);
