// Explores the archive that stands just before this script. Names only ever become text nodes.
(() => {
  const archive = document.currentScript.previousElementSibling;
  const families = JSON.parse(archive.dataset.families);
  const maps = [...archive.querySelectorAll(".maps > svg")];
  const buttons = [...archive.querySelectorAll("button")];
  const panel = archive.querySelector(".elite");
  const [COLUMN, HEIGHT] = [18, 90];
  let current;

  function shape(name, attributes) {
    const element = document.createElementNS(maps[0].namespaceURI, name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  }

  function logo(encoded) {
    const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
    const width = (bytes.length / 4) * COLUMN;
    const svg = shape("svg", { class: "logo", width, viewBox: `0 0 ${width} ${HEIGHT + 1}` });
    svg.append(shape("path", { d: `M0 ${HEIGHT}H${width}`, stroke: "#b8c2cc" }));
    for (let at = 0; at < bytes.length; at += 4) {
      const shares = [..."ACGT"].map((base, b) => [bytes[at + b] / 255, base]);
      const bits = shares.reduce((sum, [p]) => sum + (p && p * Math.log2(p)), 2);
      let top = HEIGHT;
      for (const [p, base] of shares.sort((a, b) => a[0] - b[0])) {
        const size = (p * Math.max(bits, 0) * HEIGHT) / 2;
        top -= size;
        const transform = `matrix(${COLUMN / 100} 0 0 ${size / 100} ${(at / 4) * COLUMN} ${top})`;
        svg.append(shape("use", { href: `#base-${base}`, transform }));
      }
    }
    return svg;
  }

  const box = (cell) => ["x", "y", "width"].map((key) => Number(cell.getAttribute(key)));

  function show(cell) {
    current = cell;
    const map = cell.ownerSVGElement;
    const { motif, fitness, measures, family } = cell.dataset;
    const values = measures.split(" ");
    const descriptors = JSON.parse(map.dataset.descriptors).map((name, d) => [name, values[d]]);
    const table = document.createElement("table");
    for (const texts of [["family", families[family]], ["fitness", fitness], ...descriptors]) {
      const row = table.insertRow();
      for (const text of texts) row.insertCell().textContent = text;
    }
    panel.replaceChildren(logo(motif), table);
    const kin = family === "0" ? [] : [...map.querySelectorAll(`[data-family="${family}"]`)];
    const [x, y, size] = box(cell);
    map.querySelector(".dots").replaceChildren(
      ...kin.map(box).map(([x, y]) => shape("circle", { cx: x + size / 2, cy: y + size / 2, r: 2 })),
      shape("rect", { x, y, width: size, height: size }),
    );
  }

  function step(event) {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    const [x0, y0] = box(current);
    const ahead = [...event.currentTarget.querySelectorAll(".cell")].flatMap((cell) => {
      const [x, y] = box(cell);
      const along = (x - x0) * way[0] + (y - y0) * way[1];
      const aside = Math.abs((x - x0) * way[1] + (y - y0) * way[0]);
      return along > 0 ? [[along + 3 * aside, cell]] : [];
    });
    if (ahead.length) show(ahead.sort((a, b) => a[0] - b[0])[0][1]);
  }

  function open(run) {
    maps.forEach((map, i) => map.classList.toggle("unseen", i !== run));
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === run));
    show(maps[run].querySelector(".cell"));
  }

  maps.forEach((map, run) => {
    map.addEventListener("pointerover", (event) => event.target.dataset.motif && show(event.target));
    map.addEventListener("keydown", step);
    buttons[run].addEventListener("click", () => open(run));
  });
  open(0);
})();
