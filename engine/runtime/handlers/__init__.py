"""One async function for each request of `engine.protocol`."""
