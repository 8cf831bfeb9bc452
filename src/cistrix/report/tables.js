// Sorts, searches and folds the tables. Without this script, all rows simply show.
(() => {
  const SEARCH_FROM = 8;
  const collator = new Intl.Collator("en", { numeric: true });
  const make = (name, properties) => Object.assign(document.createElement(name), properties);

  // A cell's words, without those of its figures' axes and buttons.
  function words(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    return node.matches("svg, button, summary") ? "" : [...node.childNodes].map(words).join(" ");
  }

  function sort(heading, body) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const cells = [...body.rows].map((row) => row.cells[heading.cellIndex]);
    const byNumber = cells.some((cell) => "key" in cell.dataset);
    const keyed = cells.map((cell) => [(byNumber ? cell.dataset.key : words(cell).trim()) || "", cell]);
    const order = byNumber ? (a, b) => a - b : collator.compare;
    keyed.sort(([a], [b]) => (a && b ? sign * order(a, b) : !a - !b)); // Empty cells come last.
    body.append(...keyed.map(([, cell]) => cell.parentNode));
  }

  for (const box of document.querySelectorAll(".table")) {
    const { tHead: head, tBodies: [body] } = box.querySelector("table");
    const total = body.rows.length;
    if (total < 2) continue;
    const texts = new Map([...body.rows].map((row) => [row, words(row).toLowerCase()]));
    const input = make("input", { type: "search", placeholder: "Search this table" });
    const status = make("span", { className: "faint" });
    const unfold = make("button", { type: "button", className: "unfold" });
    let shown = Number(box.dataset.shown);

    const update = () => {
      const query = input.value.trim().toLowerCase();
      let found = 0;
      for (const row of body.rows) {
        row.hidden = !texts.get(row).includes(query);
        found += !row.hidden;
        row.classList.toggle("folded", !query && found > shown);
      }
      for (const more of body.querySelectorAll("details")) {
        more.open = Boolean(query) && words(more).toLowerCase().includes(query);
      }
      status.textContent = query ? `${found} of ${total} rows match “${input.value.trim()}”` : "";
      unfold.textContent = `Show all ${total} rows`;
      unfold.hidden = Boolean(query) || total <= shown;
    };
    const showAll = () => {
      shown = total;
      update();
    };

    head.className = "sorts";
    for (const heading of head.querySelectorAll(".sortable")) {
      const button = make("button", { type: "button", title: `Sort by ${heading.textContent}` });
      heading.append(button);
      heading.addEventListener("click", () => {
        sort(heading, body);
        update();
      });
    }
    if (total >= SEARCH_FROM || total > shown || body.querySelector(".figure")) {
      input.setAttribute("aria-label", input.placeholder);
      status.setAttribute("role", "status");
      box.prepend(make("div", { className: "search" }));
      box.firstChild.append(input, status);
    }
    box.append(unfold);
    input.addEventListener("input", update);
    unfold.addEventListener("click", showAll);
    // The browser's own search must find folded rows too.
    addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && event.key === "f" && showAll());
    update();
  }

  addEventListener("beforeprint", () => {
    const closed = [...document.querySelectorAll("details:not([open])")];
    for (const more of closed) more.open = true;
    addEventListener("afterprint", () => closed.forEach((more) => (more.open = false)), { once: true });
  });
})();
