// What every page shares: refreshing, forms, and confirmation. Pages work without it.
'use strict';

const refreshEvery = 2500;
const refreshTimeout = 10_000;
const actionTimeout = 120_000; // a test message waits for its reply
const refusalHolds = 15_000; // time to read it, before its region follows the server again
const scripted = { 'Weir-Script': '1' };

// A region with data-live and an id follows the server, unless someone is at work in it.
function inUse(region) {
  const selection = getSelection();
  return (!selection.isCollapsed && region.contains(selection.anchorNode)) ||
    region.querySelector('[data-edited], [aria-busy], .refusal.unread, textarea:focus, select:focus, input:focus:not([type=checkbox])') ||
    (matchMedia('(hover)').matches && region.querySelector('tbody :is(a, input):hover')); // a row must not move from under a click
}

// What is ticked, open, scrolled or focused stays so. An element is known by its id, or else by its place.
function replace(region, fresh) {
  const kept = 'input[type=checkbox], details, .scroll, a, button, summary';
  const name = (e, i) => e.id || (e.type === 'checkbox' ? `${e.name}=${e.value}` : `${e.tagName}${i}`);
  const before = new Map([...region.querySelectorAll(kept)].map((e, i) => [name(e, i), {
    checked: e.checked, open: e.open, left: e.scrollLeft, top: e.scrollTop, focused: e === document.activeElement,
  }]));
  region.replaceChildren(...fresh.childNodes);
  region.querySelectorAll(kept).forEach((e, i) => {
    const was = before.get(name(e, i));
    if (!was) return;
    if (e.type === 'checkbox') e.checked = was.checked;
    if (e.tagName === 'DETAILS') e.open = was.open;
    if (was.left || was.top) e.scrollTo(was.left, was.top);
    if (was.focused) e.focus({ preventScroll: true });
  });
  region.dispatchEvent(new Event('refreshed', { bubbles: true }));
}

const served = new WeakMap();

// fetchPage gives this page as it is now, or else shows why it cannot.
async function fetchPage() {
  let page, signedOut = false;
  try {
    const answer = await fetch(location.href, { headers: scripted, signal: AbortSignal.timeout(refreshTimeout) });
    signedOut = answer.redirected;
    if (answer.ok && !signedOut) page = new DOMParser().parseFromString(await answer.text(), 'text/html');
  } catch { /* shown below */ }
  document.getElementById('signed-out').hidden = !signedOut;
  document.getElementById('offline').hidden = signedOut || Boolean(page);
  return page;
}

async function refresh() {
  const regions = document.querySelectorAll('[data-live][id]');
  const page = regions.length && !document.hidden && !document.querySelector('dialog[open]') && await fetchPage();
  setTimeout(refresh, Number(document.querySelector('[data-live-every]')?.dataset.liveEvery) || refreshEvery);
  for (const region of page ? regions : []) {
    const fresh = page.getElementById(region.id);
    if (fresh && served.get(region) !== fresh.innerHTML && !inUse(region)) {
      served.set(region, fresh.innerHTML);
      replace(region, fresh);
    }
  }
}
setTimeout(refresh, 500);

addEventListener('input', ({ target }) => {
  if (target.type !== 'checkbox') target.toggleAttribute('data-edited', target.value !== target.defaultValue);
});

// On a phone a row is a card, whose cells carry the names of their columns.
function labelCells() {
  for (const table of document.querySelectorAll('table:has(> thead)')) {
    const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.trim());
    table.classList.add('labelled');
    for (const cell of table.querySelectorAll(':scope > tbody > tr > td:not([colspan])')) cell.dataset.label = names[cell.cellIndex] ?? '';
  }
}
labelCells();
addEventListener('refreshed', labelCells);

// A filter's form applies itself when a choice changes.
addEventListener('change', ({ target }) => {
  if (target.matches('form.filters select')) target.form.requestSubmit();
});

function confirmed(question, verb) {
  const dialog = document.getElementById('confirm');
  dialog.querySelector('#question').textContent = question;
  dialog.querySelector('[value=yes]').textContent = verb;
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((done) => dialog.addEventListener('close', () => done(dialog.returnValue === 'yes'), { once: true }));
}

function showRefusal(form, problem) {
  const box = Object.assign(document.createElement('div'), { className: 'callout bad refusal unread', role: 'alert' });
  box.append(problem.errors ? 'Nothing was changed:' : problem.detail);
  for (const { file, line, code, message } of problem.errors ?? []) {
    box.append(Object.assign(document.createElement('p'), { className: 'finding', textContent: `${file}:${line}: ${code} ${message}` }));
  }
  form.append(box);
  setTimeout(() => box.classList.remove('unread'), refusalHolds);
  box.scrollIntoView({ block: 'nearest' });
}

// A form that posts is sent from here, so that a refusal leaves what was typed in place.
// data-confirm on it or on its button asks first.
addEventListener('submit', async (event) => {
  const { target: form, submitter: button } = event;
  if (form.method === 'get') {
    // Empty filters stay out of the URL.
    form.addEventListener('formdata', ({ formData }) => [...formData].forEach(([name, value]) => value || formData.delete(name)), { once: true });
  }
  if (form.method !== 'post' || 'plain' in form.dataset || event.defaultPrevented) return;
  event.preventDefault();
  const question = button?.dataset.confirm ?? form.dataset.confirm;
  if (form.ariaBusy || (question && !(await confirmed(question, button.textContent)))) return;
  form.querySelector('.refusal')?.remove();
  form.ariaBusy = 'true';
  try {
    const address = button?.getAttribute('formaction') ?? form.getAttribute('action');
    const answer = await fetch(address, {
      method: 'POST', headers: scripted, body: new FormData(form, button), signal: AbortSignal.timeout(actionTimeout),
    });
    const body = await answer.json();
    if (answer.ok) location.assign(body.location);
    else showRefusal(form, body);
  } catch {
    showRefusal(form, { detail: 'The node did not answer, so this may or may not have been done.' });
  }
  form.ariaBusy = null;
});

// On a phone the sections are one row that scrolls, and the present one may be off its end.
const presentSection = document.querySelector('.side [aria-current]');
if (presentSection) presentSection.parentNode.scrollLeft = presentSection.offsetLeft - innerWidth / 3;
