// Pans and zooms a page's diagram. The zoom is kept on the root, so that it outlasts a refresh.
'use strict';

{
  const zoomMin = 0.05, zoomMax = 2.5, zoomReadable = 0.75;
  const view = () => document.getElementById('diagram-view');
  let zoom = 1;

  // The middle of the view stays where it is.
  const setZoom = (wanted) => {
    const v = view(), middle = [(v.scrollLeft + v.clientWidth / 2) / v.scrollWidth, (v.scrollTop + v.clientHeight / 2) / v.scrollHeight];
    zoom = Math.min(Math.max(wanted, zoomMin), zoomMax);
    document.documentElement.style.setProperty('--diagram-zoom', zoom);
    v.scrollTo(middle[0] * v.scrollWidth - v.clientWidth / 2, middle[1] * v.scrollHeight - v.clientHeight / 2);
  };

  const fitting = (side, room) => Math.min((room - 2) / view().firstElementChild.getAttribute(side), 1);
  const fitWidth = () => fitting('width', view().clientWidth);
  const fitWhole = () => Math.min(fitWidth(), fitting('height', parseFloat(getComputedStyle(view()).maxHeight)));

  addEventListener('click', ({ target }) => {
    const factor = target.closest('[data-zoom]')?.dataset.zoom;
    if (factor) setZoom(factor === 'fit' ? fitWhole() : zoom * factor);
  });

  // A touch scrolls by itself.
  addEventListener('pointermove', (event) => {
    if (event.pointerType === 'mouse' && event.buttons === 1 && event.target.closest?.('.drawing')) view().scrollBy(-event.movementX, -event.movementY);
  });

  if (view()) {
    setZoom(fitWhole() >= zoomReadable ? fitWhole() : Math.max(fitWidth(), zoomReadable));
    const first = (selector) => view().querySelector(selector);
    const focus = first('.step[data-mark=faulted]') ?? first('.step[data-mark=active]') ?? first('[data-mark=active]') ?? first('.dot');
    const at = focus.getBoundingClientRect(), within = view().getBoundingClientRect();
    view().scrollBy(at.x + at.width / 2 - within.x - within.width / 2, at.y + at.height / 2 - within.y - within.height / 2);
  }
}
