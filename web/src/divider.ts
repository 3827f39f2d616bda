// The line between the program and the picture, which can be moved.

import { byId } from "./dom";

const [LEAST, MOST] = [15, 70];

export function connectDivider(): void {
  const divider = byId("divider");
  const share = (x: number): number => (100 * x) / innerWidth;
  const move = (percent: number): void => {
    const bounded = Math.round(Math.min(Math.max(percent, LEAST), MOST));
    divider.ariaValueNow = `${bounded}`;
    divider.parentElement?.style.setProperty("--code", `${bounded}%`);
  };
  divider.onpointerdown = (event): void => {
    divider.setPointerCapture(event.pointerId);
    event.preventDefault();
  };
  divider.onpointermove = (event): void => {
    if (divider.hasPointerCapture(event.pointerId)) move(share(event.clientX));
  };
  divider.onkeydown = (event): void => {
    const by = { ArrowLeft: -3, ArrowRight: 3 }[event.key];
    if (!by) return;
    move(share(divider.offsetLeft) + by);
    event.stopPropagation();
  };
}
