//! Elements and attributes by their local names, since the strict and the transitional form of the
//! standard differ only in their namespaces.

use roxmltree::Node;

pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn children<'a, 'i>(node: Node<'a, 'i>, wanted: &str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |it| name(*it) == wanted)
}

pub fn child<'a, 'i>(node: Node<'a, 'i>, wanted: &str) -> Option<Node<'a, 'i>> {
    children(node, wanted).next()
}

pub fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == wanted).map(|it| it.value())
}

/// The `val` of the element at the end of a path.
pub fn value<'a>(node: Node<'a, '_>, path: &[&str]) -> Option<&'a str> {
    attribute(path.iter().try_fold(node, |node, name| child(node, name))?, "val")
}

pub fn number(node: Node, path: &[&str]) -> Option<usize> {
    value(node, path)?.parse().ok()
}
