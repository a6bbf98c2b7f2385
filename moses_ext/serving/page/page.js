// This page shows each system's translation of a text, its phrase alignment and paraphrases.
// A user's text only ever becomes textContent, so it is never read as markup.
"use strict";

const COLOURS = 5;
const form = document.querySelector("form");
const paraphraseButton = document.querySelector("#paraphrase");
const input = document.querySelector("#text");

async function ask(path, request) {
  const options = request && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server does not answer.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function showProblem(element, error) {
  element.textContent = error.message;
  element.hidden = false;
}

function phraseBox(characters, [begin, end], number) {
  const box = document.createElement("span");
  box.className = `phrase colour-${number % COLOURS}`;
  box.textContent = characters.slice(begin, end).join("");
  return box;
}

function drawAlignment(view, answer) {
  // The server counts code points, and a string's own indices do not.
  const source = Array.from(answer.source);
  const target = Array.from(answer.text);
  const pairs = answer.phrases.map((phrase, number) => ({
    start: phrase.source[0],
    above: phraseBox(source, phrase.source, number),
    below: phraseBox(target, phrase.target, number),
  }));
  const inSourceOrder = [...pairs].sort((a, b) => a.start - b.start);
  view.querySelector(".source").append(...inSourceOrder.map((pair) => pair.above));
  view.querySelector(".target").append(...pairs.map((pair) => pair.below));
  view.hidden = pairs.length === 0;

  const svg = view.querySelector("svg");
  svg.setAttribute("width", view.scrollWidth);
  const left = svg.getBoundingClientRect().left;
  const middle = (box) => box.getBoundingClientRect().left + box.offsetWidth / 2 - left;
  const ends = pairs.map(({ above, below }) => ({ x1: middle(above), x2: middle(below) }));
  pairs.forEach(({ above, below }, number) => {
    const line = document.createElementNS(svg.namespaceURI, "line");
    const attributes = { ...ends[number], y1: 0, y2: "100%", class: `colour-${number % COLOURS}` };
    for (const [name, value] of Object.entries(attributes)) line.setAttribute(name, value);
    svg.append(line);
    const choose = (on) => [above, below].forEach((box) => box.classList.toggle("chosen", on));
    for (const box of [above, below]) {
      box.addEventListener("pointerenter", () => choose(true));
      box.addEventListener("pointerleave", () => choose(false));
    }
  });
}

function marked(pieces, tag) {
  return pieces.map(([text, differs]) => {
    const piece = document.createElement(differs ? tag : "span");
    piece.textContent = text;
    return piece;
  });
}

function showEdits(section, answer) {
  const view = section.querySelector(".draft");
  const isEdited = answer.draft !== answer.text;
  view.querySelector("h3").textContent = isEdited ? "Edited from this draft" : "The draft needed no edit";
  if (isEdited) {
    section.querySelector(".translation").replaceChildren(...marked(answer.edits.text, "mark"));
    view.querySelector("p").append(...marked(answer.edits.draft, "del"));
  }
  view.hidden = false;
}

function listParaphrases(view, paraphrases) {
  for (const text of paraphrases.length ? paraphrases : ["None was found."]) {
    const item = document.createElement("li");
    item.textContent = text;
    view.querySelector("ul").append(item);
  }
  view.hidden = false;
}

async function showSystem(system, text, withParaphrases) {
  const section = document.querySelector("template").content.firstElementChild.cloneNode(true);
  const translation = section.querySelector(".translation");
  section.querySelector(".name").textContent = system.name;
  section.querySelector(".languages").textContent = `${system.source} → ${system.target}`;
  translation.textContent = "…";
  document.querySelector("main").append(section);
  try {
    const answer = await ask("translate", { text, system: system.name });
    translation.textContent = answer.text;
    translation.lang = system.target;
    if (answer.edits) showEdits(section, answer);
    drawAlignment(section.querySelector(".alignment"), answer);
    if (withParaphrases) {
      const { paraphrases } = await ask("paraphrase", { text: answer.text });
      listParaphrases(section.querySelector(".paraphrases"), paraphrases);
    }
  } catch (error) {
    if (!translation.lang) translation.textContent = "";
    showProblem(section.querySelector(".problem"), error);
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const problem = document.querySelector("#problem");
  problem.hidden = true;
  try {
    const server = await ask("systems");
    document.querySelector("main").replaceChildren();
    for (const system of server.systems) showSystem(system, input.value, server.paraphrases_loaded);
  } catch (error) {
    showProblem(problem, error);
  }
});

paraphraseButton.addEventListener("click", async () => {
  if (!form.reportValidity()) return;
  const problem = document.querySelector("#problem");
  const view = document.querySelector("template").content.querySelector(".paraphrases").cloneNode(true);
  problem.hidden = true;
  document.querySelector("main").textContent = "The first paraphrase can take a minute …";
  try {
    const { paraphrases } = await ask("paraphrase", { text: input.value });
    listParaphrases(view, paraphrases);
  } catch (error) {
    showProblem(problem, error);
  }
  document.querySelector("main").replaceChildren(view);
});

ask("systems").then((server) => (paraphraseButton.hidden = !server.paraphrases));

input.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    form.requestSubmit();
  }
});
