// A page that follows a cluster keeps losing elements. If one of them has the focus, a keyboard is sent back to the very top.

/** From now on, the focus goes to the nearest part of the page that is left. */
export function keepFocus(root: HTMLElement): void {
  let path: HTMLElement[] = [];
  root.addEventListener('focusin', (event) => {
    // A dialog gives the focus back to the button that opened it, which may have gone by then.
    if (!isInDialog(event)) path = event.composedPath().filter((each) => each instanceof HTMLElement);
  });
  new MutationObserver(() => {
    const [focused] = path;
    if (!focused || document.activeElement !== document.body) return;
    // A row that moves in the list is taken out and put back, which takes the focus from it too.
    const heir = focused.isConnected ? focused : path.find((each) => each.isConnected && each.matches('section, main'));
    if (heir !== focused) heir?.setAttribute('tabindex', '-1');
    heir?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
  // Someone who clicks on nothing has put the focus down on purpose.
  addEventListener('pointerdown', (event) => {
    if (!isInDialog(event) && !path[0]?.contains(event.target as Node)) path = [];
  });
}

function isInDialog({ target }: Event): boolean {
  return target instanceof Element && target.closest('dialog') !== null;
}
