// The calls of libmicrohttpd that take a variable number of arguments, which Swift cannot make.
#pragma once

#include <microhttpd.h>

/// Starts a server that has no thread and no listening socket. The caller polls it, and gives it its connections.
///
/// Each callback gets `context` as its first argument. `memory` is the most bytes that one connection may use.
struct MHD_Daemon *pinfix_http_start(void *context, MHD_AccessHandlerCallback on_request,
                                     MHD_RequestCompletedCallback on_completion,
                                     MHD_NotifyConnectionCallback on_connection, size_t memory, unsigned idle_seconds);

/// The descriptor that is ready for reading whenever `MHD_run` has work to do.
int pinfix_http_poll_descriptor(struct MHD_Daemon *server);

/// Gives the server a copy of an accepted socket. Returns the copy's number, or -1.
int pinfix_http_add_socket(struct MHD_Daemon *server, int socket);

/// The number that `pinfix_http_add_socket` returned for this connection.
int pinfix_http_socket(struct MHD_Connection *connection);
