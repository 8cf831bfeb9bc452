// What is cut off: beyond the window's sides, by a box that scrolls or hides, or by a figure's edge.
() => [...document.querySelectorAll("body > * :not(use, path, rect)")].flatMap((element) => {
  const box = element.getBoundingClientRect();
  if (!box.width || !element.checkVisibility()) return [];
  const frame = element.ownerSVGElement?.getBoundingClientRect();
  const faults = [
    box.left < -1 || box.right > innerWidth + 1,
    frame && (box.left < frame.left - 2 || box.right > frame.right + 2),
    frame && (box.top < frame.top - 2 || box.bottom > frame.bottom + 2),
    element instanceof HTMLElement && getComputedStyle(element).overflow !== "visible" &&
      (element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 1),
  ];
  return faults.some(Boolean) ? [element.outerHTML.slice(0, 120)] : [];
})
