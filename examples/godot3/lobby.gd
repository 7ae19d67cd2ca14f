# Hosts a game under a four-digit code, or joins one, through a Peerlobby directory. For Godot 3.
extends Node

var options = {"directory": "http://127.0.0.1:8000", "port": "6000", "bind": "*", "code": ""}


func _ready():
	for argument in OS.get_cmdline_args():
		var pair = argument.trim_prefix("--").split("=", true, 1)
		if pair.size() == 2:
			options[pair[0]] = pair[1]
	if options.code:
		join(options.code)
	else:
		host(int(options.port))


func host(port):
	var peer = NetworkedMultiplayerENet.new()
	peer.set_bind_ip(options.bind)
	if peer.create_server(port) != OK:
		return fail("Port %d is in use" % port)
	get_tree().network_peer = peer
	get_tree().connect("network_peer_connected", self, "welcome")

	var answer = yield(ask(HTTPClient.METHOD_POST, "/register?port=%d" % port), "completed")
	if answer.has("error"):
		return fail(answer.error)
	print("Your code is ", answer.code)


func join(code):
	var answer = yield(ask(HTTPClient.METHOD_GET, "/resolve?code=" + code.percent_encode()), "completed")
	if answer.has("error"):
		return fail(answer.error)

	var peer = NetworkedMultiplayerENet.new()
	peer.create_client(answer.address, int(answer.get("port", options.port)))
	get_tree().network_peer = peer
	get_tree().connect("connection_failed", self, "fail", ["The host does not answer"])


func welcome(id):
	rpc_id(id, "hear", "Welcome")


puppet func hear(text):
	print("The host says: ", text)
	get_tree().quit()


# The directory's answer as a dictionary, which has "error" if anything went wrong.
func ask(method, path):
	var request = HTTPRequest.new()
	request.timeout = 90  # A free tier can take a minute to wake.
	add_child(request)
	request.request(options.directory + path, [], true, method)
	var response = yield(request, "request_completed")
	request.queue_free()
	var body = response[3].get_string_from_utf8()
	return parse_json(body) if body.begins_with("{") else {"error": "The directory does not answer"}


func fail(message):
	printerr(message)
	get_tree().quit(1)
