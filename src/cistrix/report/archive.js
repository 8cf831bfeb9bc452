// Explores the archive that stands just before this script. Names only ever become text nodes.
(() => {
  const archive = document.currentScript.previousElementSibling;
  const all = (selector, within = archive) => [...within.querySelectorAll(selector)];
  const families = JSON.parse(archive.dataset.families);
  const [maps, runs, legend] = [".maps svg", ".runs button", ".legend button"].map((each) => all(each));
  const [logo, facts, state] = [".drawing", "table", ".state"].map((each) => all(`.elite ${each}`)[0]);
  const [column, bottom, bit] = JSON.parse(archive.dataset.frame);
  const blank = logo.dataset.matrix.trimEnd().split("\n");
  const letters = logo.querySelector("g").appendChild(shape("g", {}));
  let current, pinned;

  function shape(name, attributes) {
    const element = document.createElementNS(maps[0].namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  }

  // Thousands of logos would not fit in the page, so one empty logo and its matrix are refilled.
  function fill(encoded) {
    const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
    const rows = [];
    letters.replaceChildren();
    for (let at = 0; at < bytes.length / 4; at++) {
      const counts = [...bytes.subarray(4 * at, 4 * at + 4)];
      const shares = counts.map((count) => count / counts.reduce((a, b) => a + b));
      const bits = shares.reduce((sum, p) => sum + (p && p * Math.log2(p)), 2);
      let y = bottom;
      for (const b of [0, 1, 2, 3].sort((a, b) => shares[a] - shares[b])) {
        const size = shares[b] * bits * bit;
        const transform = `matrix(${column / 100} 0 0 ${-size / 100} ${at * column} ${y})`;
        if (size > 0) letters.append(shape("use", { href: `#base-${"ACGT"[b]}`, transform }));
        y -= size;
      }
      rows.push(shares.map((p) => p.toFixed(6)).join(" "));
    }
    logo.dataset.matrix = [...blank.slice(0, -rows.length), ...rows, ""].join("\n");
  }

  const box = (cell) => ["x", "y", "width"].map((key) => Number(cell.getAttribute(key)));

  function show(cell, pin) {
    [current, pinned] = [cell, pin];
    const map = cell.ownerSVGElement;
    const { motif, fitness, measures, family } = cell.dataset;
    const values = measures.split(" ");
    const descriptors = JSON.parse(map.dataset.descriptors).map((name, d) => [name, values[d]]);
    facts.replaceChildren();
    for (const texts of [["family", families[family]], ["fitness", fitness], ...descriptors]) {
      const row = facts.insertRow();
      for (const text of texts) row.insertCell().textContent = text;
    }
    fill(motif);
    state.textContent = pin ? "Pinned. Click the cell again, or press Escape, to let go." : "Click a cell to pin it.";
    const [x, y, size] = box(cell);
    const frame = { fill: "none", stroke: "#d62839", "stroke-width": pin ? 3 : 1.5 };
    map.querySelector(".chosen").replaceChildren(shape("rect", { x, y, width: size, height: size, ...frame }));
  }

  const openMap = () => maps.find((map) => !map.parentNode.hidden);
  const press = (buttons, chosen) => buttons.forEach((each) => each.setAttribute("aria-pressed", each === chosen));

  function step(event) {
    if (event.key === "Escape") show(current, false);
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    const [x0, y0] = box(current);
    const ahead = all(".cell:not(.other)", openMap()).flatMap((cell) => {
      const [x, y] = box(cell);
      const along = (x - x0) * way[0] + (y - y0) * way[1];
      const aside = Math.abs((x - x0) * way[1] + (y - y0) * way[0]);
      return along > 0 ? [[along + 3 * aside, cell]] : [];
    });
    if (ahead.length) show(ahead.sort((a, b) => a[0] - b[0])[0][1], pinned);
  }

  // Opens a map at its fittest cell, which is of the family that is picked out if there is one.
  function open(run, picked) {
    maps.forEach((map, i) => (map.parentNode.hidden = i !== run));
    press(runs, runs[run]);
    press(legend, picked);
    for (const cell of all(".cell", maps[run])) {
      cell.classList.toggle("other", Boolean(picked) && cell.dataset.family !== picked.value);
    }
    show(maps[run].querySelector(".cell:not(.other)"), false);
  }

  maps.forEach((map, run) => {
    const onCell = (act) => (event) => event.target.dataset.motif && act(event.target);
    map.addEventListener("pointermove", onCell((cell) => pinned || cell === current || show(cell, false)));
    map.addEventListener("click", onCell((cell) => show(cell, !(pinned && cell === current))));
    runs[run].addEventListener("click", () => open(run));
  });
  for (const button of legend) {
    button.addEventListener("click", () => {
      const members = maps.map((map) => all(`[data-family="${button.value}"]`, map).length);
      const here = maps.indexOf(openMap());
      if (button.getAttribute("aria-pressed") === "true") open(here);
      else open(members[here] ? here : members.indexOf(Math.max(...members)), button);
    });
  }
  addEventListener("keydown", (event) => {
    const focused = document.activeElement;
    if (archive.contains(focused) || (openMap().matches(":hover") && focused.localName !== "input")) step(event);
  });
  open(0);
})();
