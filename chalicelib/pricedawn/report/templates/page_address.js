// The filters and the open product are kept in the address, so that Back, reload and a shared link keep them.
// They go after its "#", which works in a saved file and leaves a signed link whole.

const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// Each call is one step of Back, but for calls in a row of the same `step`, such as the letters of a search.
function writeAddress(values, step = null) {
  const filled = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  if (filled === location.hash.slice(1)) return;
  const address = location.href.split("#")[0] + (filled && `#${filled}`);
  if (step && history.state === step) history.replaceState(step, "", address);
  else history.pushState(step, "", address);
}
