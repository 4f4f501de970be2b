// Numbers the lines of a policy file, and marks those that a refusal names.
'use strict';

for (const editor of document.querySelectorAll('.editor')) {
  const [gutter, text] = editor.children;
  const form = text.form;

  const numberLines = () => {
    const count = text.value.split('\n').length;
    while (gutter.childElementCount > count) gutter.lastChild.remove();
    for (let n = gutter.childElementCount + 1; n <= count; n++) gutter.append(Object.assign(document.createElement('div'), { textContent: n }));
    text.rows = Math.min(Math.max(count + 1, 6), 32);
  };

  const markFindings = () => {
    gutter.querySelectorAll('.bad').forEach((line) => { line.className = line.title = ''; });
    for (const finding of form.querySelectorAll('.finding')) {
      const [file, line] = finding.textContent.split(':');
      if (file === `${form.id}.xml`) Object.assign(gutter.children[line - 1] ?? {}, { className: 'bad', title: finding.textContent });
    }
    const first = gutter.querySelector('.bad');
    if (first) text.scrollTop = first.offsetTop - text.clientHeight / 2;
  };

  numberLines();
  text.addEventListener('input', numberLines);
  text.addEventListener('scroll', () => { gutter.scrollTop = text.scrollTop; });
  new MutationObserver(markFindings).observe(form, { childList: true });
}
