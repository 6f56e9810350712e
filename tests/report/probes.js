"use strict";

// Loads each page in a frame of each width, and leaves what `probe` returns in the document as JSON.
function probeAll(probe, pages, widths) {
  const frames = pages.flatMap((srcdoc) => widths.map((width) => Object.assign(document.createElement("iframe"), { srcdoc, width })));
  document.body.append(...frames);
  addEventListener("load", () => {
    const results = JSON.stringify(frames.map((frame) => probe(frame.contentDocument))).replaceAll("<", "\\u003c");
    document.body.replaceChildren(Object.assign(document.createElement("script"), { type: "application/json", text: results }));
  });
}

function sortAndFilter(page) {
  const box = page.querySelector(".table");
  const header = (name) => [...box.querySelectorAll("th")].find((th) => th.textContent === name);
  const rows = () => [...box.querySelectorAll("tbody tr")].filter((row) => row.offsetHeight > 0);
  const column = (name) => rows().map((row) => row.cells[header(name).cellIndex].textContent);
  const sort = (name) => {
    header(name).querySelector("button").click();
    return [column(name).at(0), column(name).at(-1)];
  };
  const filter = (query, name) => {
    box.querySelector("input").value = query;
    box.querySelector("input").dispatchEvent(new Event("input"));
    return [...new Set(column(name))];
  };
  return {
    rising: sort("median"),
    falling: sort("median"),
    blocks: sort("block") && sort("block"),
    words: filter("TILED ok", "variant"),
    wholeCell: filter("n = 1000", "n"),
    count: box.querySelector("output").value,
    withComma: filter("n=10000", "n"),
    cleared: filter("", "n") && rows().length,
  };
}

function layout(page) {
  const faults = [];
  let labels = 0;
  if (page.documentElement.scrollWidth > page.documentElement.clientWidth) faults.push("the page scrolls sideways");
  if (page.scripts.length !== 1 || page.querySelector("b, [src], link")) faults.push("a name became markup");
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0;
  for (const svg of [...page.querySelectorAll("svg")].filter((svg) => svg.clientWidth > 0)) {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")].map((text) => [text.textContent.trim(), text.getBoundingClientRect()]);
    labels += texts.length;
    texts.forEach(([text, box], index) => {
      const where = `${texts[0][0]} at ${frame.width}: ${text}`;
      if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom) faults.push(`${where} is clipped`);
      if (Math.max(box.height, box.width) < 11) faults.push(`${where} is too small`);
      for (const [other] of texts.slice(index + 1).filter(([, other]) => overlap(box, other))) faults.push(`${where} overlaps ${other}`);
    });
  }
  return { faults, labels };
}
