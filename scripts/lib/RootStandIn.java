package tidelta;

import java.util.*;
import java.util.function.*;
import org.elasticsearch.Build;
import org.elasticsearch.action.admin.cluster.state.*;
import org.elasticsearch.client.internal.node.NodeClient;
import org.elasticsearch.cluster.metadata.IndexNameExpressionResolver;
import org.elasticsearch.cluster.node.DiscoveryNodes;
import org.elasticsearch.common.io.stream.NamedWriteableRegistry;
import org.elasticsearch.common.settings.*;
import org.elasticsearch.core.TimeValue;
import org.elasticsearch.features.NodeFeature;
import org.elasticsearch.plugins.ActionPlugin;
import org.elasticsearch.rest.*;
import org.elasticsearch.rest.action.RestResponseListener;

/** Adds GET /. In Elasticsearch 8 a module serves that path, and the test distribution lacks the module. */
public class RootStandIn extends AnalysisStandIn implements ActionPlugin {
    @Override
    public Collection<RestHandler> getRestHandlers(Settings settings, NamedWriteableRegistry registry, RestController controller,
            ClusterSettings clusterSettings, IndexScopedSettings indexSettings, SettingsFilter filter,
            IndexNameExpressionResolver resolver, Supplier<DiscoveryNodes> nodes, Predicate<NodeFeature> features) {
        return List.of(new Root());
    }

    static class Root extends BaseRestHandler {
        public String getName() { return "root"; }

        public List<Route> routes() { return List.of(new Route(RestRequest.Method.GET, "/")); }

        // Reading the cluster's state needs the monitor privilege, as the real GET / does.
        protected RestChannelConsumer prepareRequest(RestRequest request, NodeClient client) {
            var state = new ClusterStateRequest(TimeValue.THIRTY_SECONDS).clear();
            return channel -> client.admin().cluster().state(state, new RestResponseListener<ClusterStateResponse>(channel) {
                public RestResponse buildResponse(ClusterStateResponse reply) {
                    return new RestResponse(RestStatus.OK, "application/json", "{\"cluster_uuid\":\"%s\",\"version\":{\"number\":\"%s\"}}"
                            .formatted(reply.getState().metadata().clusterUUID(), Build.current().version()));
                }
            });
        }
    }
}
