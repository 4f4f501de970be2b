// A test message's body is still in its form on the page that shows what became of it.
'use strict';

{
  const form = document.getElementById('test-message');
  if (form) {
    const key = ['weir', location.pathname, form.partnerLink.value, form.operation.value, form.format.value].join(' ');
    if (new URLSearchParams(location.search).has('message')) form.body.value = sessionStorage.getItem(key) ?? form.body.value;
    form.addEventListener('submit', () => sessionStorage.setItem(key, form.body.value));
  }
}
