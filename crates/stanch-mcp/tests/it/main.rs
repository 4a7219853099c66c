mod link;
mod results;
mod routing;
mod tools;
