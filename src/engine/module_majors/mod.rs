//! Works out what a call needs to cross a major of its module.
