// The recovery list's selection: one box for the whole page, and a button that says how many are ticked.
'use strict';

const itemBoxes = () => [...document.querySelectorAll('#selection tbody [type=checkbox]')];

function showSelection() {
  const button = document.getElementById('on-ticked');
  if (!button) return;
  const boxes = itemBoxes();
  const ticked = boxes.filter((box) => box.checked).length;
  button.disabled = !ticked;
  button.classList.toggle('primary', ticked > 0);
  button.textContent = ticked ? `Act on ${ticked} selected…` : 'Act on the selection…';
  Object.assign(document.getElementById('tick-all'), { checked: ticked > 0 && ticked === boxes.length, indeterminate: ticked > 0 && ticked < boxes.length });
}

addEventListener('change', ({ target }) => {
  if (target.id === 'tick-all') itemBoxes().forEach((box) => { box.checked = target.checked; });
  showSelection();
});
addEventListener('refreshed', showSelection);
addEventListener('pageshow', showSelection);
