# Hosts a game under a four-digit code, or joins one, through a Peerlobby directory. For Godot 4.
# With --serve or --connect it asks no directory, and plays through `peer host --share`.
extends Node

var options := {"directory": "http://127.0.0.1:8000", "port": "6000", "bind": "*", "code": ""}


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		var pair := argument.trim_prefix("--").split("=", true, 1)
		if pair.size() == 2:
			options[pair[0]] = pair[1]
	if options.code:
		join(options.code)
	elif options.has("connect"):
		dial(options["connect"].get_slice(":", 0), int(options["connect"].get_slice(":", 1)))
	elif options.has("serve"):
		if serve(int(options.serve)):
			print("Serving on port ", options.serve)
	else:
		host(int(options.port))


func serve(port: int) -> bool:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(options.bind)
	if peer.create_server(port) != OK:
		fail("Port %d is in use" % port)
		return false
	multiplayer.multiplayer_peer = peer
	multiplayer.peer_connected.connect(welcome)
	return true


func host(port: int) -> void:
	if not serve(port):
		return
	var answer := await ask(HTTPClient.METHOD_POST, "/register?port=%d" % port)
	if answer.has("error"):
		fail(answer.error)
		return
	print("Your code is ", answer.code)


func join(code: String) -> void:
	var answer := await ask(HTTPClient.METHOD_GET, "/resolve?code=" + code.uri_encode())
	if answer.has("error"):
		fail(answer.error)
		return
	dial(answer.address, int(answer.get("port", options.port)))


func dial(address: String, port: int) -> void:
	var peer := ENetMultiplayerPeer.new()
	if peer.create_client(address, port) != OK:
		fail("The host's address cannot be dialled")
		return
	# ENet would otherwise try for half a minute.
	peer.get_peer(MultiplayerPeer.TARGET_PEER_SERVER).set_timeout(0, 5000, 5000)
	multiplayer.multiplayer_peer = peer
	multiplayer.connection_failed.connect(fail.bind("The host does not answer"))


func welcome(id: int) -> void:
	hear.rpc_id(id, "Welcome")


@rpc("authority", "reliable")
func hear(text: String) -> void:
	print("The host says: ", text)
	get_tree().quit()


# The directory's answer as a dictionary, which has "error" if anything went wrong.
func ask(method: HTTPClient.Method, path: String) -> Dictionary:
	var request := HTTPRequest.new()
	request.timeout = 90  # A free tier can take a minute to wake.
	add_child(request)
	var json := JSON.new()
	if request.request(options.directory.trim_suffix("/") + path, [], method) == OK:
		var response: Array = await request.request_completed
		json.parse(response[3].get_string_from_utf8())
	request.queue_free()
	return json.data if json.data is Dictionary else {"error": "The directory does not answer"}


func fail(message: String) -> void:
	printerr(message)
	get_tree().quit(1)
