// Offers each figure as SVG and PNG, and each logo's matrix as MEME text. Nothing is fetched.
(() => {
  const PNG_SCALE = 4;

  function svgText(image) {
    if (image.localName === "img") return Uint8Array.from(atob(image.src.split(",")[1]), (c) => c.charCodeAt(0));
    const copy = image.cloneNode(true);
    for (const use of copy.querySelectorAll("use")) {
      const letter = document.querySelector(use.getAttribute("href")).cloneNode();
      letter.removeAttribute("id");
      letter.setAttribute("transform", use.getAttribute("transform"));
      use.replaceWith(letter);
    }
    return new XMLSerializer().serializeToString(copy);
  }

  const svg = (drawing) => new Blob([svgText(drawing.children[1])], { type: "image/svg+xml" });

  async function png(drawing) {
    const [image, reader] = [new Image(), new FileReader()];
    reader.readAsDataURL(svg(drawing));
    await new Promise((done) => (reader.onload = done));
    image.src = reader.result;
    await image.decode();
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [PNG_SCALE * image.width, PNG_SCALE * image.height];
    const pen = canvas.getContext("2d");
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Promise((done) => canvas.toBlob(done));
  }

  const meme = (drawing) => new Blob([drawing.dataset.matrix]);

  for (const drawing of document.querySelectorAll(".drawing")) {
    const offers = [["SVG", "svg", svg], ["PNG", "png", png]];
    if ("matrix" in drawing.dataset) offers.push(["Matrix", "meme", meme]);
    const buttons = drawing.firstElementChild.appendChild(document.createElement("div"));
    for (const [text, ending, content] of offers) {
      const button = document.createElement("button");
      Object.assign(button, { type: "button", textContent: text, title: `Save as a .${ending} file` });
      button.addEventListener("click", async () => {
        const name = drawing.dataset.name.replace(/[^\p{L}\p{N}.-]+/gu, "_").replace(/^[._-]+|[._]+$/g, "");
        const link = document.createElement("a");
        link.href = URL.createObjectURL(await content(drawing));
        link.download = `${name.slice(0, 80) || "figure"}.${ending}`;
        link.click();
      });
      buttons.append(button);
    }
  }
})();
